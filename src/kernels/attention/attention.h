// Scaled dot-product attention that never holds the whole score matrix.
#pragma once

#include "core/attention.h"
#include "core/workspace.h"

namespace onnxlet {

struct KeyRange {
  size_t begin;
  size_t end;
};

// The keys that a query sees. Neither end falls as the query's index grows.
KeyRange visible_keys(const Attention& attention, size_t batch, size_t query_index);

// On floats. Keys that are not visible to any query are not read. Weights under e^-60 of a row's
// largest count as 0, which keeps subnormal numbers out of the products.
void attend(const Attention& attention, Workspace& workspace);

// The method that `attend` uses, for the profile.
const char* method_of(const Attention& attention);

}  // namespace onnxlet

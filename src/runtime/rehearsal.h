// Finds why a run failed in the model's own terms. Passes merge and reorder nodes, so the step that
// fails may be several of the model's nodes, on other shapes than theirs.
#pragma once

#include <span>
#include <vector>

#include "core/value.h"
#include "core/workspace.h"
#include "onnx/import.h"
#include "runtime/accelerator.h"

namespace onnxlet {

// A larger model, not counting the tensors that were cut out of it, is not kept for rehearsals.
inline constexpr size_t kMaxRehearsedModelBytes = 4 << 20;

// What a session keeps for rehearsals.
struct WrittenModel {
  std::vector<std::byte> bytes;  // without the large tensors; empty if it was not kept
  ExtraPorts extra_ports;
};

// What a rehearsal needs of a feed: all of a small tensor, or else its type and shape.
Value outline_of(const Value& feed);

// Passes the feeds' outlines through the model as it was written, without its weights, and throws
// the error of the first node that refuses its inputs. It returns if no node does, as when the
// fault lies in the elements of a large tensor. Nodes that only skipped outputs need are left out.
void rehearse(const WrittenModel& model, std::span<const Value> outlines,
              std::span<const Fetch> fetches, Workspace& workspace);

}  // namespace onnxlet

// Joining a past of keys or of values with new rows. A past that stays in the runtime between runs
// gets room to grow (see Reserve), and is then not copied.
#pragma once

#include "ops/heads.h"

namespace onnxlet {

struct CacheUpdate {
  size_t past;     // an input, which may be left out
  size_t present;  // an output, which the node may lack; it is not declared
  DType type;      // of the present, if there is no past to tell
  size_t length;   // of the present
  // For each batch entry, how many rows of the past are kept. Null keeps all.
  const int32_t* kept = nullptr;
};

// The length of a past [batch, heads, length, depth], checked against the layout of the new rows.
size_t past_length(ReshapeCall& call, size_t index, const HeadLayout& fresh);

// Sets the present: the rows kept, the new ones, then zeros. Returns where they all lie, as
// elements of the new rows' type. `holder` keeps that memory.
Heads update_cache(RunCall& call, const CacheUpdate& update, const Tensor& fresh,
                   const HeadLayout& layout, Tensor& holder);

}  // namespace onnxlet

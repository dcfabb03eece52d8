// Joining a past of keys or of values with new rows. A past that stays in the runtime between runs
// gets room to grow (see Reserve), and is then not copied.
#pragma once

#include "ops/attention/heads.h"

namespace onnxlet {

struct CacheUpdate {
  // As the present, for rows that are only attended to.
  static constexpr size_t kNoOutput = SIZE_MAX;

  size_t past;     // an input, which may be left out
  size_t present;  // an output, which the node may lack; it is not declared
  DType type;      // of the present, if there is no past to tell
  size_t length;   // of the present
  // For each batch entry, how many rows of the past are kept. Null keeps all.
  const int32_t* kept = nullptr;
  // For each batch entry, how many of the kept and the new rows are left out at the start. What
  // then still does not fit is left out at the end.
  const int32_t* dropped = nullptr;
  // Whether the new rows go over those of a past of the present's length, whose others all stay.
  bool overwrites = false;
};

// Sets the present: the rows kept, the new ones, then zeros. Returns where they all lie, as
// elements of the new rows' type. `holder` keeps that memory.
Heads update_cache(RunCall& call, const CacheUpdate& update, const Tensor& fresh,
                   const HeadLayout& layout, Tensor& holder);

}  // namespace onnxlet

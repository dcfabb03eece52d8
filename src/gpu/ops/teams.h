// Work on sets of elements that are first tallied as a whole, as a softmax's rows are. A team of
// threads takes each set: see shaders/teams.wgsl.
#pragma once

#include "core/axes.h"
#include "core/function_ref.h"
#include "gpu/dispatch.h"

namespace onnxlet::gpu {

// A tensor as [outer, runs, across, run]. Each place along the first and third axes is a set.
struct Sets {
  // Each set reaches along these axes. Declines those that make no such shape.
  Sets(const Shape& shape, AxisSet axes);

  size_t count() const { return outer * across; }
  size_t length() const { return runs * run; }

  size_t outer = 1;
  size_t runs = 1;
  size_t across = 1;
  size_t run = 1;
};

struct TeamWork {
  const char* shader;
  Lanes lanes;          // of `x`; with four, a run is a multiple of four
  bool writes_members;  // and not just a result for each set
};

// Runs a shader on input 0. Where the sets are few and long, they are cut into pieces, which a
// dispatch of its own tallies first. `prepare` is called for each dispatch, and `bind_results` for
// the last.
void dispatch_teams(EncodeCall& call, const Sets& sets, const TeamWork& work,
                    FunctionRef<void(Dispatch&)> prepare,
                    FunctionRef<void(Dispatch&)> bind_results);

}  // namespace onnxlet::gpu

// Picks an output from an input, each axis on its own.
#pragma once

#include <vector>

#include "ops/op.h"

namespace onnxlet {

class Picker {
 public:
  // The place in the input that a place in the output comes from, or kPickFiller.
  using Pick = FunctionRef<int32_t(size_t axis, int32_t place)>;

  // Says that `pick` will give other answers from now on.
  void forget() { picks_.clear(); }

  // Fills output 0 from input 0. A null filler is all zeros.
  void gather(RunCall& call, Pick pick, const void* filler);

 private:
  // For one axis after the other. They are made at the first run: a shape alone does not need them.
  std::vector<int32_t> picks_;
  uint32_t changed_axes_ = 0;
};

}  // namespace onnxlet

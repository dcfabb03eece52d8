// The first step of the normalizations that center their input.
#pragma once

#include "ops/reduction/reducer.h"

namespace onnxlet {

struct Moments {
  // Takes the mean out of x, and leaves the rest in y, which may be x. `epsilon` is what the
  // variance will have added.
  Moments(const RunCall& call, const Tensor& x, AxisSet axes, float epsilon, Tensor& y);

  Tensor mean;
  Tensor variance;
};

}  // namespace onnxlet

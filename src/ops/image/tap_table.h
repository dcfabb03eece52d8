// The taps with which an operator samples its input, and the interpolation that they stand for.
#pragma once

#include "kernels/image/resample.h"
#include "ops/image/interpolated.h"
#include "ops/op.h"

namespace onnxlet {

// The places along one axis that a sample is made of.
struct AxisTaps {
  size_t length = 1;  // of the axis
  size_t count = 0;
  size_t places[4] = {};
  double weights[4] = {};

  // A place outside the axis reads as 0.
  void add(double place, double weight);
};

// An AxisFilter that owns its tables, in either type that interpolation_type gives.
class TapTable {
 public:
  // An axis that stays as it is.
  explicit TapTable(size_t length = 1);
  // Every tap starts with weight 0. Throws if there are too many.
  TapTable(DType type, size_t inputs, size_t outputs, double taps);

  const AxisFilter& filter() const { return filter_; }

  void set(size_t output, size_t tap, size_t place, double weight);
  // Sets the taps from `tap` on to every choice of one tap for each axis of a row-major input.
  // Returns the tap after them.
  size_t set_sample(size_t output, size_t tap, std::span<const AxisTaps> axes, double factor,
                    size_t place = 0);
  // Sets all taps of a float32 table as bilinear_taps does.
  void set_grid(GridAxis rows, GridAxis columns, const float* grid);
  size_t place(size_t output, size_t tap) const;
  double weight(size_t output, size_t tap) const;

  // Filters the middle axis of [outer, inputs, inner]. Both sides have the table's type.
  void apply(size_t outer, size_t inner, const std::byte* source, std::byte* target,
             Workspace& workspace) const;

 private:
  AxisFilter filter_;
  Tensor places_;
  Tensor weights_;
};

}  // namespace onnxlet

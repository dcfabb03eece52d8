// What GridSample means, whichever device runs it.
#pragma once

#include "ops/op.h"

namespace onnxlet {

class GridSampleDescription : public Op {
 public:
  void reshape(ReshapeCall& call) override;

 protected:
  enum class Mode : uint8_t { Linear, Nearest, Cubic };
  enum class Padding : uint8_t { Zeros, Border, Reflection };

  static constexpr double kCubicCoefficient = -0.75;

  explicit GridSampleDescription(NodeReader& node);

  Mode mode_;
  Padding padding_;
  bool aligns_corners_;
  bool is_grid_wide_ = false;
  Shape dims_;
};

}  // namespace onnxlet

#include "ops/image/grid_sample_description.h"

#include "ops/image/window.h"

namespace onnxlet {

GridSampleDescription::GridSampleDescription(NodeReader& node)
    : mode_(node.choice<Mode>(
          "mode", node.opset() < 20 ? "bilinear|nearest|bicubic" : "linear|nearest|cubic")),
      padding_(node.choice<Padding>("padding_mode", "zeros|border|reflection")),
      aligns_corners_(node.flag("align_corners")) {}

void GridSampleDescription::reshape(ReshapeCall& call) {
  if (mode_ != Mode::Nearest) call.require_type(0, kNumbers | kBool);
  call.require_type(1, kFloats);
  const Shape& input = call.shape(0);
  const Shape& grid = call.shape(1);
  dims_ = spatial_dims(input, false);
  require(grid.size() == input.size() && grid[0] == input[0] && grid.back() == std::ssize(dims_),
          "a grid of shape {} does not fit an input of shape {}", grid, input);
  is_grid_wide_ = call.type(1) == DType::Float64;
  Shape shape = grid.slice(0, grid.size() - 1);
  shape.insert(1, input[1]);
  require(shape.count() == 0 || dims_.count() > 0, "an empty input cannot be sampled");
  call.declare(0, call.type(0), shape);
}

}  // namespace onnxlet

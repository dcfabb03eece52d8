// onnxruntime's DynamicTimeWarping, with which its export of Whisper finds the time of each token.
#include <cmath>

#include "ops/op.h"

namespace onnxlet {
namespace {

// The input is a matrix of costs. The output has the rows, and then the columns, of the cheapest
// path from its first element to its last.
class DynamicTimeWarping final : public Op {
 public:
  explicit DynamicTimeWarping(NodeReader& /*node*/) {}

  void run(RunCall& call) override {
    const Tensor& costs = call.input(0);
    require(costs.rank() == 2 || (costs.rank() == 3 && costs.dim(0) == 1),
            "shape {} is not that of one matrix", costs.shape());
    const size_t columns = costs.dim(-1);
    const Tensor steps = cheapest_steps(call, costs);
    // Goes back from the last element, and gives the number of those on the path.
    const auto walk = [&](int32_t* rows_end, int32_t* columns_end) {
      int64_t length = 0;
      for (size_t row = costs.dim(-2), column = columns; row > 0 && column > 0; ++length) {
        if (rows_end) {
          *--rows_end = static_cast<int32_t>(row - 1);
          *--columns_end = static_cast<int32_t>(column - 1);
        }
        const uint8_t step = steps.data<uint8_t>()[(row - 1) * columns + column - 1];
        if ((step & kDown) != 0) --row;
        if ((step & kRight) != 0) --column;
      }
      return length;
    };
    const int64_t length = walk(nullptr, nullptr);
    auto* path = call.allocate(0, DType::Int32, {2, length}).data<int32_t>();
    walk(path + length, path + 2 * length);
  }

 private:
  static constexpr uint8_t kDown = 1;
  static constexpr uint8_t kRight = 2;

  // The step by which each element is reached. As in Whisper, any tie goes to the step to the
  // right.
  static Tensor cheapest_steps(const RunCall& call, const Tensor& costs) {
    Tensor steps = call.temporary(DType::Uint8, costs.shape());
    if (costs.size() == 0) return steps;
    const auto* cost = costs.data<float>();
    auto* step = steps.data<uint8_t>();
    std::vector<float> totals(costs.dim(-1), INFINITY);  // of the row above
    for (size_t row = 0; row < costs.dim(-2); ++row) {
      float diagonal = row == 0 ? 0 : INFINITY;
      float left = INFINITY;
      for (float& above : totals) {
        float best = left;
        *step = kRight;
        if (diagonal < above && diagonal < left) {
          best = diagonal;
          *step = kDown | kRight;
        } else if (above < diagonal && above < left) {
          best = above;
          *step = kDown;
        }
        ++step;
        diagonal = above;
        above = left = best + *cost++;
      }
    }
    return steps;
  }
};

constexpr OpRow kRows[] = {
    {"com.microsoft.DynamicTimeWarping",
     {1},
     {1, 1},
     kHalves | types(DType::Float32),
     make<DynamicTimeWarping>,
     kHalfAsFloat},
};

}  // namespace

OpRows time_warping_ops() { return kRows; }

}  // namespace onnxlet

// NonMaxSuppression.
#include <algorithm>

#include "kernels/reduction/ranking.h"
#include "ops/movement/indices.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

struct Box {
  float low[2];
  float high[2];
  float area;
};

bool overlap(const Box& a, const Box& b, float threshold) {
  float shared = 1;
  for (size_t i = 0; i < 2; ++i) {
    const float side = (a.high[i] < b.high[i] ? a.high[i] : b.high[i]) -
                       (a.low[i] > b.low[i] ? a.low[i] : b.low[i]);
    if (side <= 0) return false;
    shared *= side;
  }
  return shared / (a.area + b.area - shared) > threshold;
}

class NonMaxSuppression final : public Op {
 public:
  explicit NonMaxSuppression(NodeReader& node) {
    const int64_t form = node.integer("center_point_box", 0);
    require(form == 0 || form == 1, "center_point_box is {}, but must be 0 or 1", form);
    has_centres_ = form == 1;
  }

  void reshape(ReshapeCall& call) override {
    call.require_same_type(0, 1, 2);
    call.require_rank(1, 3);
    call.require_shape(0, {call.shape(1)[0], call.shape(1)[2], 4});
    if (call.has(2)) call.require_type(2, kIndexTypes);
  }

  void run(RunCall& call) override {
    const int64_t most = is_given(call, 2) ? to_int(call.input(2)) : 0;
    const auto threshold = static_cast<float>(is_given(call, 3) ? to_double(call.input(3)) : 0);
    require(threshold >= 0 && threshold <= 1, "iou_threshold is {}, but must be from 0 to 1",
            threshold);
    const bool takes_all = !is_given(call, 4);
    const double least = takes_all ? 0 : to_double(call.input(4));
    const Tensor& all_scores = call.input(1);
    const size_t classes = all_scores.dim(1);
    const size_t count = all_scores.size() > 0 ? all_scores.dim(2) : 0;
    const Buffer scratch = call.workspace().borrow(uint64_t{count} * (16 + sizeof(Box) + 8));
    uint64_t* ranks = scratch.data<uint64_t>();
    auto* kept = reinterpret_cast<Box*>(ranks + 2 * count);
    auto* candidates = reinterpret_cast<uint32_t*>(kept + count);
    auto* merits = reinterpret_cast<float*>(candidates + count);
    std::vector<int64_t> selected;
    for (size_t row = 0; row * count < all_scores.size(); ++row) {
      const float* scores = all_scores.data<float>() + row * count;
      const float* boxes = call.input(0).data<float>() + row / classes * count * 4;
      size_t found = 0;
      for (uint32_t i = 0; i < count; ++i) {
        if (!takes_all && !(scores[i] > least)) continue;
        merits[found] = scores[i];
        candidates[found++] = i;
      }
      if (found > 0) rank_places(DType::Float32, merits, 0, 1, found, true, found, ranks);
      int64_t kept_count = 0;
      for (size_t i = 0; i < found && kept_count < most; ++i) {
        const size_t candidate = candidates[static_cast<uint32_t>(ranks[i])];
        const Box box = box_at(boxes + 4 * candidate);
        if (std::any_of(kept, kept + kept_count,
                        [&](const Box& other) { return overlap(box, other, threshold); })) {
          continue;
        }
        kept[kept_count++] = box;
        for (const size_t index : {row / classes, row % classes, candidate}) {
          selected.push_back(static_cast<int64_t>(index));
        }
      }
    }
    call.set_output(0,
                    Tensor::copy_of(DType::Int64, {std::ssize(selected) / 3, 3}, selected.data()));
  }

 private:
  Box box_at(const float* numbers) const {
    Box box{.low = {}, .high = {}, .area = 1};
    for (size_t i = 0; i < 2; ++i) {
      const float a = numbers[i];
      const float b = numbers[2 + i];
      box.low[i] = has_centres_ ? a - b / 2 : std::min(a, b);
      box.high[i] = has_centres_ ? a + b / 2 : std::max(a, b);
      box.area *= box.high[i] - box.low[i];
    }
    return box;
  }

  bool has_centres_;
};

constexpr OpRow kRows[] = {
    {"NonMaxSuppression",
     {10},
     {2, 5},
     kFloats,
     make<NonMaxSuppression>,
     kHalfAsFloat | kDoubleAsFloat},
};

}  // namespace

OpRows non_max_suppression_ops() { return kRows; }

}  // namespace onnxlet

// onnxruntime's CDist, with which scikit-learn's nearest neighbours and Gaussian processes are
// exported: the distance from each row of one matrix to each row of another.
#include <cmath>

#include "ops/elementwise/elementwise.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class CDist final : public Op {
 public:
  explicit CDist(NodeReader& node)
      : is_squared_(node.choice("metric", "sqeuclidean|euclidean") == 0) {}

  void reshape(ReshapeCall& call) override {
    call.require_same_type(0, 1);
    call.require_rank(0, 2);
    call.require_rank(1, 2);
    call.require_shape(1, {call.shape(1)[0], call.shape(0)[1]});
    call.declare(0, call.type(0), {call.shape(0)[0], call.shape(1)[0]});
  }

  // The differences are summed as they are. A matrix product would be faster, but loses the digits
  // of the short distances, which are those that matter.
  void run(RunCall& call) override {
    const auto* a = call.input(0).data<double>();
    const auto* b = call.input(1).data<double>();
    auto* y = call.output().data<double>();
    const size_t columns = call.input(1).dim(0);
    const size_t depth = call.input(1).dim(1);
    const auto measure = [&](size_t begin, size_t end, size_t /*thread*/) {
      for (size_t i = begin; i < end; ++i) {
        const double* from = a + i / columns * depth;
        const double* to = b + i % columns * depth;
        double sum = 0;
        for (size_t k = 0; k < depth; ++k) sum += (from[k] - to[k]) * (from[k] - to[k]);
        y[i] = is_squared_ ? sum : std::sqrt(sum);
      }
    };
    call.workspace().parallel_ranges(call.output().size(), kElementsPerTask / (depth + 1), measure);
  }

 private:
  bool is_squared_;
};

constexpr OpRow kRows[] = {
    {"com.microsoft.CDist", {1}, {2, 2}, kFloats, make<CDist>, kFloatsAsDouble},
};

}  // namespace

OpRows distances_ops() { return kRows; }

}  // namespace onnxlet

// CumSum and CumProd.
#include "kernels/elementwise/convert.h"
#include "ops/elementwise/elementwise.h"
#include "ops/elementwise/scalar_math.h"
#include "ops/op.h"
#include "ops/reduction/cumulative_description.h"
#include "ops/reduction/reducer.h"

namespace onnxlet {
namespace {

class Cumulative final : public CumulativeDescription {
 public:
  Cumulative(NodeReader& node, BinaryKind kind) : CumulativeDescription(node), kind_(kind) {}

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    const size_t axis = resolve_axis(to_int(call.input(1)), x.rank());
    const auto [outer, length, inner] = split_at(x.shape(), axis, axis + 1);
    // Floats are accumulated as doubles, so that a long line does not drift.
    const DType type = is_integral(x.type()) ? working_type(x.type()) : DType::Float64;
    const Buffer buffer = call.workspace().borrow(byte_size(type, x.size()));
    auto* elements = buffer.data<int64_t>();
    convert(x.type(), x.raw(), type, elements, x.size());
    int64_t identity = 0;
    store_int(type, &identity, 0, kind_ == BinaryKind::Mul ? 1 : 0);
    for (size_t i = 0; i < outer * inner; ++i) {
      int64_t* line = elements + i / inner * length * inner + i % inner;
      int64_t total = identity;
      for (size_t step = 0; step < length; ++step) {
        int64_t& element = line[(is_reversed_ ? length - 1 - step : step) * inner];
        const int64_t before = total;
        total = step == 0 ? element : evaluate(kind_, type, total, element);
        element = is_exclusive_ ? before : total;
      }
    }
    convert(type, elements, x.type(), call.output().raw(), x.size());
  }

 private:
  BinaryKind kind_;
};

constexpr OpRow kRows[] = {
    {"CumProd",
     {26},
     {2, 2},
     kNumbers,
     make<Cumulative, BinaryKind::Mul>,
     kKeepsShape | kLinearTime | kWidens},
    {"CumSum",
     {11},
     {2, 2},
     kNumbers,
     make<Cumulative, BinaryKind::Add>,
     kKeepsShape | kLinearTime | kWidens},
};

}  // namespace

OpRows cumulative_ops() { return kRows; }

}  // namespace onnxlet

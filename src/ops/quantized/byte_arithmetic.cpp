// Operators that passes put in the place of float ones between DequantizeLinear and QuantizeLinear.
// They give the very same bytes.
//
// onnxlet.Lookup(x, table) maps each byte of x, taken as unsigned, through a table of 256.
// onnxlet.QuantizedAdd(a, b) adds two tensors of bytes that have one type.
#include "ops/quantized/byte_arithmetic.h"

#include "kernels/int8/quantize.h"
#include "kernels/movement/strided_copy.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

constexpr size_t kGrain = 32 * 1024;

class Lookup final : public Op {
 public:
  explicit Lookup(NodeReader& /*node*/) {}

  void reshape(ReshapeCall& call) override {
    call.require_type(1, kBytes);
    call.require_shape(1, {256});
    call.declare(0, call.type(1), call.shape(0));
    call.allow_in_place(0);
  }

  void run(RunCall& call) override {
    const std::byte* x = call.input(0).raw();
    const std::byte* table = call.input(1).raw();
    Tensor& y = call.output();
    call.workspace().parallel_ranges(y.size(), kGrain, [&](size_t begin, size_t end, size_t) {
      look_up(table, x + begin, y.raw() + begin, end - begin);
    });
  }
};

class QuantizedAdd final : public Op {
 public:
  explicit QuantizedAdd(NodeReader& node) {
    const auto& [a, b, y] = node.node().data_as<SumGrids>().grids;
    sum_ = {DType::Undefined, a, b, y};
  }

  void reshape(ReshapeCall& call) override {
    call.require_same_type(0, 1);
    sum_.type = call.type(0);
    call.declare(0, sum_.type, broadcast(call.shape(0), call.shape(1)));
    call.allow_in_place(0);
    call.allow_in_place(1);
  }

  void run(RunCall& call) override {
    const Tensor a = expanded(call, 0);
    const Tensor b = expanded(call, 1);
    Tensor& y = call.output();
    call.workspace().parallel_ranges(y.size(), kGrain, [&](size_t begin, size_t end, size_t) {
      add_bytes(sum_, a.raw() + begin, b.raw() + begin, y.raw() + begin, end - begin);
    });
  }

 private:
  static Tensor expanded(RunCall& call, size_t index) {
    const Tensor& x = call.input(index);
    const Shape& shape = call.output().shape();
    if (x.size() == call.output().size()) return x;
    Tensor result = call.temporary(x.type(), shape);
    StridedCopy(1, shape, broadcast_strides(x.shape(), shape), shape.strides())(
        x.raw(), result.raw(), call.workspace());
    return result;
  }

  ByteSum sum_;
};

constexpr OpRow kRows[] = {
    {"onnxlet.Lookup", {1}, {2, 2}, kBytes, make<Lookup>},
    {"onnxlet.QuantizedAdd", {1}, {2, 2}, kBytes, make<QuantizedAdd>},
};

}  // namespace

OpRows byte_arithmetic_ops() { return kRows; }

}  // namespace onnxlet

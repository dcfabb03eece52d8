// RNN, GRU and LSTM on floating-point weights.
#include "kernels/gemm/gemm.h"
#include "ops/recurrent/recurrent_driver.h"

namespace onnxlet {
namespace {

class FloatRecurrent final : public Recurrent {
 public:
  FloatRecurrent(NodeReader& node, Cell cell) : Recurrent(node, cell, node.opset()) {
    for (const Input input : {kW, kR}) {
      const Tensor* weights = node.constant(input);
      if (!weights || !is_packable(*weights)) continue;
      const std::string key = format("recurrent {} {}", input == kW, gates());
      constants_[input - kW] = node.pack<Packed>(input, key, [&](const Tensor& given) {
        return pack(input, converted(given, DType::Float32), Buffer(packed_bytes(input, given)));
      });
    }
  }

  void run(RunCall& call) override {
    Packed fed[2];
    for (const Input input : {kW, kR}) {
      const size_t i = input - kW;
      packed_[i] = constants_[i] ? constants_[i].get() : &fed[i];
      if (constants_[i] || call.type(input) != DType::Float32) continue;
      const Tensor& weights = call.input(input);
      fed[i] = pack(input, weights, call.workspace().borrow(packed_bytes(input, weights)));
    }
    Recurrent::run(call);
  }

 private:
  // W or R.
  struct Packed {
    Buffer buffer;
    Panels panels[2][kParts];  // by direction
  };

  static Input input_of(size_t part) { return part == kOfInput ? kW : kR; }

  bool is_packable(const Tensor& weights) const {
    return is_in(weights.type(), kHalves | types(DType::Float32)) && weights.rank() == 3 &&
           weights.size() > 0 && weights.dim(0) == directions() && weights.dim(1) % gates() == 0;
  }

  // Where a part lies in W or R: `columns` rows of `depth` elements.
  struct Block {
    size_t offset;
    size_t depth;
    size_t columns;
  };

  Block block_of(const Tensor& weights, size_t part, size_t direction) const {
    const auto [first, end] = gates_of(static_cast<Part>(part));
    const size_t hidden = weights.dim(1) / gates();
    const size_t depth = weights.dim(2);
    return {(direction * gates() + first) * hidden * depth, depth, (end - first) * hidden};
  }

  uint64_t packed_bytes(Input input, const Tensor& weights) const {
    uint64_t floats = 0;
    for (size_t part = 0; part < kParts; ++part) {
      const Block block = block_of(weights, part, 0);
      if (input_of(part) == input) floats += packed_size(block.depth, block.columns);
    }
    return floats * directions() * sizeof(float);
  }

  Packed pack(Input input, const Tensor& weights, const Buffer& buffer) const {
    Packed packed{buffer, {}};
    float* target = buffer.data<float>();
    for (size_t direction = 0; direction < directions(); ++direction) {
      for (size_t part = 0; part < kParts; ++part) {
        if (input_of(part) != input) continue;
        const auto [offset, depth, columns] = block_of(weights, part, direction);
        packed.panels[direction][part] =
            pack_panels({weights.data<float>() + offset, depth, columns, 1, depth}, target);
        target += packed_size(depth, columns);
      }
    }
    return packed;
  }

  void multiply(RunCall& call, const Product& product) override {
    if (call.type(kX) == DType::Float64) {
      multiply_doubles(call.input(input_of(product.part)), product);
      return;
    }
    const Panels& weights =
        packed_[input_of(product.part) - kW]->panels[product.direction][product.part];
    const Rows<float> result{static_cast<float*>(product.result), product.result_stride};
    Epilogue epilogue{.bias = static_cast<const float*>(product.bias)};
    if (!product.bias) epilogue.residual = {result.data, result.stride};
    gemm(product.count, {static_cast<const float*>(product.rows), weights.depth}, weights, result,
         epilogue, call.workspace());
  }

  void multiply_doubles(const Tensor& weights, const Product& product) const {
    const auto [offset, depth, columns] = block_of(weights, product.part, product.direction);
    const auto* bias = static_cast<const double*>(product.bias);
    for (size_t i = 0; i < product.count; ++i) {
      const double* row = static_cast<const double*>(product.rows) + i * depth;
      const double* weight = weights.data<double>() + offset;
      double* result = static_cast<double*>(product.result) + i * product.result_stride;
      for (size_t j = 0; j < columns; ++j) {
        double sum = bias ? bias[j] : result[j];
        for (size_t k = 0; k < depth; ++k) sum += row[k] * *weight++;
        result[j] = sum;
      }
    }
  }

  std::shared_ptr<const Packed> constants_[2];  // W and R, where they were packed at the start
  const Packed* packed_[2] = {};                // during a run
};

using Cell = Recurrent::Cell;

constexpr OpRow kRows[] = {
    {"RNN",
     {1},
     {3, 6, 2},
     kFloats,
     make<FloatRecurrent, Cell::Rnn>,
     kHalfAsFloat | kUnboundedTime},
    {"GRU",
     {1},
     {3, 6, 2},
     kFloats,
     make<FloatRecurrent, Cell::Gru>,
     kHalfAsFloat | kUnboundedTime},
    {"LSTM",
     {1},
     {3, 8, 3},
     kFloats,
     make<FloatRecurrent, Cell::Lstm>,
     kHalfAsFloat | kUnboundedTime},
};

}  // namespace

OpRows recurrent_ops() { return kRows; }

}  // namespace onnxlet

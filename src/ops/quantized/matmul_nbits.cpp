// MatMulNBits and onnxlet.GatherNBits on the CPU.
#include <cstring>

#include "kernels/nbit/nbit_gemm.h"
#include "ops/movement/indices.h"
#include "ops/quantized/matmul_nbits_description.h"

namespace onnxlet {
namespace {

using enum NBitWeights::Input;
using Input = NBitWeights::Input;

// Each of inputs 1 to 3 is packed once if it is a constant, and else in every run.
class PackedWeights {
 public:
  PackedWeights(NodeReader& node, const NBitWeights& weights)
      : weights_(weights),
        format_{weights.depth, weights.columns, weights.bits, weights.block_size} {
    const std::string key = format("n-bit {} {} {} {}", format_.depth, format_.columns,
                                   format_.bits, format_.block_size);
    for (const Input input : {Codes, Scales, ZeroPoints}) {
      const Tensor* constant = node.constant(input);
      if (!constant || !weights.fits(input, constant->type(), constant->shape())) continue;
      packed_[input - Codes] =
          node.pack<Buffer>(input, format("{} {}", key, input == Codes),
                            [&](const Tensor& tensor) { return pack(input, tensor); });
    }
  }

  // The matrix, and what keeps its parts alive.
  struct Held {
    NBitMatrix matrix;
    Buffer parts[3];
  };

  Held hold(const RunCall& call) const {
    Held held{{format_}, {}};
    if (weights_.are_omitted(call)) {
      held.matrix.depth = 0;
      return held;
    }
    for (const Input input : {Codes, Scales, ZeroPoints}) {
      const auto& packed = packed_[input - Codes];
      if (call.has(input))
        held.parts[input - Codes] = packed ? *packed : pack(input, call.input(input));
    }
    held.matrix.codes = held.parts[0].data();
    held.matrix.scales = held.parts[1].data<float>();
    if (call.has(ZeroPoints) && call.type(ZeroPoints) == DType::Uint8) {
      held.matrix.whole_zero_points = held.parts[2].data<uint8_t>();
    } else {
      held.matrix.real_zero_points = held.parts[2].data<float>();
    }
    return held;
  }

 private:
  Buffer pack(Input input, const Tensor& tensor) const {
    if (tensor.size() == 0) return {};
    if (input == Codes) return pack_nbit_codes(format_, tensor.raw());
    if (tensor.type() == DType::Uint8) return pack_nbit_zero_points(format_, tensor.raw());
    return pack_nbit_reals(format_, converted(tensor, DType::Float32).data<float>());
  }

  const NBitWeights& weights_;
  NBitFormat format_;
  std::shared_ptr<const Buffer> packed_[3];
};

class MatMulNBits final : public MatMulNBitsDescription {
 public:
  explicit MatMulNBits(NodeReader& node) : MatMulNBitsDescription(node), packed_(node, weights_) {}

  void run(RunCall& call) override {
    const PackedWeights::Held held = packed_.hold(call);
    Tensor& y = call.output();
    const bool has_order = call.has(BlockIndices) && held.matrix.depth > 0;
    used_ = nbit_gemm(y.size() / held.matrix.columns, call.input(A).data<float>(), held.matrix,
                      has_order ? weights_.block_indices(call.input(BlockIndices)) : nullptr,
                      call.has(Bias) ? call.input(Bias).data<float>() : nullptr, y.data<float>(),
                      precision_at(level_), call.workspace());
  }

  const char* kernel() const override {
    return used_ == Precision::Float ? "float" : used_ == Precision::Int16 ? "int16" : "int8";
  }

 private:
  PackedWeights packed_;
  Precision used_ = Precision::Int16;
};

class GatherNBits final : public GatherNBitsDescription {
 public:
  explicit GatherNBits(NodeReader& node) : GatherNBitsDescription(node), packed_(node, weights_) {}

  void run(RunCall& call) override {
    const PackedWeights::Held held = packed_.hold(call);
    const Tensor& indices = call.input(0);
    const auto columns = static_cast<int64_t>(held.matrix.columns);
    auto* y = call.output().data<float>();
    std::memset(y, 0, call.output().bytes());
    for (size_t i = 0; i < indices.size(); ++i, y += held.matrix.depth) {
      const int64_t index = load_int(indices.type(), indices.raw(), i);
      if (index < -columns || index >= columns) continue;
      decode_nbit_column(held.matrix, static_cast<size_t>(index < 0 ? index + columns : index), y);
    }
  }

 private:
  PackedWeights packed_;
};

constexpr TypeSet kActivations = kHalves | types(DType::Float32);

constexpr OpRow kRows[] = {
    {"com.microsoft.MatMulNBits",
     {1},
     {3, 6},
     kActivations,
     make<MatMulNBits>,
     kHalfAsFloat | kWidens},
    {"onnxlet.GatherNBits", {1}, {3, 4}, kIndexTypes, make<GatherNBits>, kHalfAsFloat | kWidens},
};

}  // namespace

OpRows matmul_nbits_ops() { return kRows; }

}  // namespace onnxlet

// MatMulNBits, and onnxlet.GatherNBits for an embedding table that is tied to its weights.
//
// GatherNBits has MatMulNBits's attributes and inputs 1 to 3, and indices as input 0. It gives the
// columns that they pick, in the type of the scales, and zeros for an index out of range.
#include <cstring>

#include "kernels/nbit/nbit_gemm.h"
#include "ops/quantized/block_quantized.h"
#include "ops/movement/indices.h"

namespace onnxlet {
namespace {

enum Input : uint8_t { A, Codes, Scales, ZeroPoints, BlockIndices, Bias };

// Inputs 1 to 3. Each is packed once if it is a constant, and else in every run.
class Weights {
 public:
  explicit Weights(NodeReader& node)
      : format_{read_extent(node, "K"), read_extent(node, "N"), read_bits(node),
                checked_block_size(node.integer("block_size"))} {
    const std::string key = onnxlet::format("n-bit {} {} {} {}", format_.depth, format_.columns,
                                            format_.bits, format_.block_size);
    for (const Input input : {Codes, Scales, ZeroPoints}) {
      const Tensor* constant = node.constant(input);
      if (!constant || !fits(input, constant->type(), constant->shape())) continue;
      packed_[input - Codes] =
          node.pack<Buffer>(input, onnxlet::format("{} {}", key, input == Codes),
                            [&](const Tensor& tensor) { return pack(input, tensor); });
    }
  }

  const NBitFormat& format() const { return format_; }

  // Codes with an empty dimension stand for a matrix of zeros.
  bool are_omitted(const Call& call) const {
    const Shape& shape = call.shape(Codes);
    const Shape wanted = shape_of(Codes, DType::Uint8);
    if (shape.size() != wanted.size() || shape.count() > 0) return false;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] != 0 && shape[axis] != wanted[axis]) return false;
    }
    return true;
  }

  void check(const ReshapeCall& call) const {
    for (const Input input : {Codes, Scales, ZeroPoints}) {
      if (!call.has(input)) continue;
      call.require_type(input, types_of(input));
      if (are_omitted(call) || fits(input, call.type(input), call.shape(input))) continue;
      call.require_shape(input, shape_of(input, call.type(input)));
    }
  }

  // The matrix, and what keeps its parts alive.
  struct Held {
    NBitMatrix matrix;
    Buffer parts[3];
  };

  Held hold(const RunCall& call) const {
    Held held{{format_}, {}};
    if (are_omitted(call)) {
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
  static TypeSet types_of(Input input) {
    return (input == Codes ? 0 : kFloats) | (input == Scales ? 0 : types(DType::Uint8));
  }

  Shape shape_of(Input input, DType type) const {
    const auto columns = static_cast<int64_t>(format_.columns);
    const auto blocks = static_cast<int64_t>(format_.blocks());
    const auto bits = static_cast<int64_t>(format_.bits);
    if (input == Codes)
      return {columns, blocks, static_cast<int64_t>(format_.block_size) / 8 * bits};
    return {columns, type == DType::Uint8 ? (blocks * bits + 7) / 8 : blocks};
  }

  // Older models have their scales and zero points in one dimension.
  bool fits(Input input, DType type, const Shape& shape) const {
    const Shape wanted = shape_of(input, type);
    return is_in(type, types_of(input)) &&
           (shape == wanted || (input != Codes && shape == Shape{wanted[0] * wanted[1]}));
  }

  Buffer pack(Input input, const Tensor& tensor) const {
    if (tensor.size() == 0) return {};
    if (input == Codes) return pack_nbit_codes(format_, tensor.raw());
    if (tensor.type() == DType::Uint8) return pack_nbit_zero_points(format_, tensor.raw());
    return pack_nbit_reals(format_, converted(tensor, DType::Float32).data<float>());
  }

  NBitFormat format_;
  std::shared_ptr<const Buffer> packed_[3];
};

class MatMulNBits final : public Op {
 public:
  explicit MatMulNBits(NodeReader& node) : weights_(node) {
    const int64_t level = node.integer("accuracy_level", 0);
    require(level >= 0 && level <= 4, "accuracy_level is {}, but must be from 0 to 4", level);
    allowed_ = precision_at(level);
    if (node.integer("weight_prepacked", 0) != 0) {
      fail(Code::Unsupported, "weights that are prepacked for CUDA are not supported");
    }
  }

  void reshape(ReshapeCall& call) override {
    const NBitFormat& format = weights_.format();
    call.declare(0, call.type(A), product_shape(call, format.depth, format.columns));
    weights_.check(call);
    if (call.has(Bias)) {
      call.require_same_type(A, Bias);
      call.require_shape(Bias, {static_cast<int64_t>(format.columns)});
    }
    if (call.has(BlockIndices) && !weights_.are_omitted(call)) {
      call.require_type(BlockIndices, types(DType::Int32));
      // They may go on to the end of the last block.
      if (call.shape(BlockIndices) !=
          Shape{static_cast<int64_t>(format.blocks() * format.block_size)}) {
        call.require_shape(BlockIndices, {static_cast<int64_t>(format.depth)});
      }
    }
  }

  void run(RunCall& call) override {
    const Weights::Held held = weights_.hold(call);
    Tensor& y = call.output();
    used_ = nbit_gemm(y.size() / held.matrix.columns, call.input(A).data<float>(), held.matrix,
                      block_indices(call, held.matrix),
                      call.has(Bias) ? call.input(Bias).data<float>() : nullptr, y.data<float>(),
                      allowed_, call.workspace());
  }

  const char* kernel() const override {
    return used_ == Precision::Float ? "float" : used_ == Precision::Int16 ? "int16" : "int8";
  }

 private:
  // Null if each row is in its own block anyway, as in GPTQ models without activation order.
  static const int32_t* block_indices(const RunCall& call, const NBitFormat& format) {
    if (!call.has(BlockIndices) || format.depth == 0) return nullptr;
    const auto* indices = call.input(BlockIndices).data<int32_t>();
    const size_t blocks = format.blocks();
    bool are_in_order = true;
    for (size_t row = 0; row < format.depth; ++row) {
      const auto block = static_cast<uint32_t>(indices[row]);
      if (block >= blocks) reject("g_idx has {}, but there are {} blocks", indices[row], blocks);
      are_in_order &= block == row / format.block_size;
    }
    return are_in_order ? nullptr : indices;
  }

  Weights weights_;
  Precision allowed_ = Precision::Int16;
  Precision used_ = Precision::Int16;
};

class GatherNBits final : public Op {
 public:
  explicit GatherNBits(NodeReader& node) : weights_(node) {}

  void reshape(ReshapeCall& call) override {
    weights_.check(call);
    Shape shape = call.shape(0);
    shape.push_back(static_cast<int64_t>(weights_.format().depth));
    call.declare(0, call.type(Scales), shape);
  }

  void run(RunCall& call) override {
    const Weights::Held held = weights_.hold(call);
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
  Weights weights_;
};

constexpr TypeSet kActivations = kHalves | types(DType::Float32);

constexpr OpRow kRows[] = {
    {"com.microsoft.MatMulNBits", {1}, {3, 6}, kActivations, make<MatMulNBits>, kHalfAsFloat},
    {"onnxlet.GatherNBits", {1}, {3, 4}, kIndexTypes, make<GatherNBits>, kHalfAsFloat},
};

}  // namespace

OpRows matmul_nbits_ops() { return kRows; }

}  // namespace onnxlet

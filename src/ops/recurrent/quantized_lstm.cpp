// com.microsoft.DynamicQuantizeLSTM: an LSTM on 8-bit weights [directions, depth, 4 * hidden]. The
// whole input, and the state at each step, are quantized as DynamicQuantizeLinear does it.
#include "kernels/int8/integer_gemm.h"
#include "kernels/int8/quantize.h"
#include "ops/recurrent/recurrent_driver.h"

namespace onnxlet {
namespace {

class QuantizedLstm final : public Recurrent {
 public:
  explicit QuantizedLstm(NodeReader& node) : Recurrent(node, Cell::Lstm, 7) {
    for (const Part part : {kOfInput, kOfState}) {
      const Tensor* weights = node.constant(weights_of(part));
      const Tensor* zeros = node.constant(zeros_of(part));
      if (!weights || !zeros || !is_packable(*weights, *zeros)) continue;
      std::string key = "quantized recurrent ";
      key.append(reinterpret_cast<const char*>(zeros->raw()), zeros->size());
      packed_[part] = node.pack<Packed>(weights_of(part), key, [&](const Tensor& given) {
        Packed packed = pack(given, *zeros, nullptr);
        for (IntegerWeights& direction : packed) direction.try_quads();
        return packed;
      });
    }
  }

  void run(RunCall& call) override {
    for (const Part part : {kOfInput, kOfState}) {
      const Tensor& weights = call.input(weights_of(part));
      if (!weights.has_data()) continue;
      packed_[part].reset();
      packed_[part] = std::make_shared<Packed>(
          pack(weights, call.input(zeros_of(part)), &call.workspace().pool()));
    }
    Recurrent::run(call);
  }

 private:
  using Packed = std::vector<IntegerWeights>;  // by direction

  static size_t weights_of(Part part) { return part == kOfInput ? kW : kR; }
  static size_t scales_of(Part part) { return kPeepholes + 1 + 2 * part; }
  static size_t zeros_of(Part part) { return scales_of(part) + 1; }

  // Scales and zero points are one for each direction, or one for each of its columns.
  bool is_grid(const Shape& shape, int64_t columns) const {
    const auto count = static_cast<int64_t>(directions());
    return shape == Shape{count} || shape == Shape{count, columns};
  }

  bool is_packable(const Tensor& weights, const Tensor& zeros) const {
    return is_in(weights.type(), kBytes) && zeros.type() == weights.type() && weights.rank() == 3 &&
           weights.size() > 0 && weights.dim(0) == directions() &&
           is_grid(zeros.shape(), weights.shape()[2]);
  }

  Packed pack(const Tensor& weights, const Tensor& zeros, BufferPool* pool) const {
    const size_t depth = weights.dim(1);
    const size_t columns = weights.dim(2);
    Packed packed;
    for (size_t direction = 0; direction < directions(); ++direction) {
      const WeightSource source{.type = weights.type(),
                                .data = weights.raw() + direction * depth * columns,
                                .columns = columns,
                                .column_stride = 1,
                                .channels = depth,
                                .channel_stride = columns,
                                .zeros = zeros.raw() + zeros.size() / directions() * direction,
                                .zero_stride = zeros.rank() - 1};
      packed.emplace_back(source, pool);
    }
    return packed;
  }

  size_t check_weights(ReshapeCall& call, size_t input_size) override {
    call.require_rank(kR, 3);
    const int64_t hidden = call.shape(kR)[1];
    for (const Part part : {kOfInput, kOfState}) {
      const int64_t depth = part == kOfInput ? static_cast<int64_t>(input_size) : hidden;
      call.require_type(weights_of(part), kBytes);
      call.require_shape(weights_of(part), {static_cast<int64_t>(directions()), depth, 4 * hidden});
      call.require_type(scales_of(part), types(DType::Float32));
      call.require_type(zeros_of(part), types(call.type(weights_of(part))));
      for (const size_t input : {scales_of(part), zeros_of(part)}) {
        require(is_grid(call.shape(input), 4 * hidden),
                "input {} has shape {}, but must be [directions] or [directions,{}]", input,
                call.shape(input), 4 * hidden);
      }
    }
    return hidden;
  }

  void multiply(RunCall& call, const Product& product) override {
    const IntegerWeights& weights = (*packed_[product.part])[product.direction];
    const size_t columns = weights.columns;
    if (product.count == 0 || columns == 0) return;
    Workspace& workspace = call.workspace();

    const auto* rows = static_cast<const float*>(product.rows);
    const size_t size = product.count * weights.channels;
    const ByteGrid grid = grid_over(range_of(rows, size));
    const auto zero = static_cast<float>(grid.zero);
    const Buffer bytes = workspace.borrow(size);
    quantize(rows, size, {&grid.scale, &zero}, DType::Uint8, bytes.data());

    const size_t spare_rows = product.bias ? 0 : product.count;
    const Buffer scratch = workspace.borrow((uint64_t{spare_rows} + 1) * columns * sizeof(float));
    float* factors = scratch.data<float>();
    const Tensor& scales = call.input(scales_of(product.part));
    rescale_columns(scales.data<float>() + scales.size() / directions() * product.direction,
                    scales.rank() - 1, grid.scale, 1, factors, columns);

    // The epilogue cannot add to its output, so the state's share goes there in a second step.
    auto* result = static_cast<float*>(product.result);
    float* sums = product.bias ? result : factors + columns;
    integer_gemm({DType::Uint8, bytes.data(), product.count, weights.channels, grid.zero}, weights,
                 {DType::Float32, reinterpret_cast<std::byte*>(sums), columns, factors,
                  static_cast<const float*>(product.bias)},
                 workspace);
    for (size_t row = 0; row < spare_rows; ++row, result += product.result_stride) {
      for (size_t column = 0; column < columns; ++column) result[column] += *sums++;
    }
  }

  std::shared_ptr<const Packed> packed_[2];  // W and R
};

constexpr OpRow kRows[] = {
    {"com.microsoft.DynamicQuantizeLSTM",
     {1},
     {3, 12, 3},
     types(DType::Float32),
     make<QuantizedLstm>,
     kUnboundedTime},
};

}  // namespace

OpRows quantized_lstm_ops() { return kRows; }

}  // namespace onnxlet

#include "ops/linear/expert_weights.h"

namespace onnxlet {

using enum ExpertLayer::Part;

ExpertWeights::ExpertWeights(NodeReader& node, const ExpertLayer& layer) {
  const Tensor* weights = node.constant(layer.inputs[kWeights]);
  const Tensor* counted = node.constant(layer.columns_input);
  if (!weights || !counted || weights->rank() != 3 || counted->rank() < 2) return;
  // The sizes are those that `reshape` will find, unless it fails.
  ExpertLayer sized = layer;
  sized.columns = counted->dim(1);
  sized.measure(weights->shape(), sized.columns, sized.depth);
  if (weights->size() == 0 || !sized.has_valid_depth()) return;
  for (size_t part = 0; part < kBias; ++part) {
    const Tensor* constant = node.constant(layer.inputs[part]);
    if (!constant || !is_in(constant->type(), sized.types_of(part)) ||
        !sized.fits(part, constant->shape())) {
      continue;
    }
    const auto pack_all = [&](const Tensor& tensor) {
      std::vector<Packed> all(sized.experts);
      for (size_t i = 0; i < all.size(); ++i) all[i] = pack(sized, part, tensor, i);
      return all;
    };
    const std::string key = format("experts {} {} {} {} {}", part, layer.bits, layer.block_size,
                                   sized.columns, sized.depth);
    packed_[part] = node.pack<std::vector<Packed>>(layer.inputs[part], key, pack_all);
  }
}

void ExpertWeights::multiply(const RunCall& call, const ExpertLayer& layer, size_t expert,
                             size_t rows, const float* x, float* y) const {
  Packed fresh[kBias];
  const Packed* parts[kBias];
  for (size_t part = 0; part < kBias; ++part) {
    parts[part] = packed_[part] ? &(*packed_[part])[expert] : &fresh[part];
    if (packed_[part] || !call.has(layer.inputs[part])) continue;
    fresh[part] = pack(layer, part, call.input(layer.inputs[part]), expert);
  }
  const size_t biases = layer.inputs[kBias];
  const float* bias =
      call.has(biases) ? call.input(biases).data<float>() + expert * layer.columns : nullptr;
  const Packed& weights = *parts[kWeights];
  Workspace& workspace = call.workspace();
  if (layer.bits > 0) {
    const NBitMatrix matrix{format_of(layer), weights.quantized.data(),
                            parts[kScales]->quantized.data<float>(),
                            parts[kZeroPoints]->quantized.data<uint8_t>()};
    nbit_gemm(rows, x, matrix, nullptr, bias, y, precision_at(layer.accuracy_level), workspace);
  } else if (weights.halves) {
    weights.halves->multiply(rows, {x, layer.depth}, {y, layer.columns}, {.bias = bias}, workspace);
  } else {
    gemm(rows, {x, layer.depth}, weights.floats.panels(), {y, layer.columns}, {.bias = bias},
         workspace);
  }
}

NBitFormat ExpertWeights::format_of(const ExpertLayer& layer) {
  return {layer.depth, layer.columns, layer.bits,
          layer.block_size > 0 ? layer.block_size : ExpertLayer::kMostDepth};
}

ExpertWeights::Packed ExpertWeights::pack(const ExpertLayer& layer, size_t part,
                                          const Tensor& tensor, size_t expert) {
  const size_t count = tensor.size() / layer.experts;
  const std::byte* source = tensor.raw() + expert * count * size_of(tensor.type());
  const NBitFormat format = format_of(layer);
  Packed packed;
  if (tensor.type() != DType::Uint8) {
    const Tensor share = Tensor::copy_of(tensor.type(), tensor.shape().slice(1), source);
    const Tensor floats = converted(share, DType::Float32);
    if (part == kScales) {
      packed.quantized = pack_nbit_reals(format, floats.data<float>());
    } else {
      const StridedMatrix matrix{floats.data<float>(), layer.depth, layer.columns, 1, layer.depth};
      packed.halves = HalfMatrix::of(matrix);
      if (!packed.halves) packed.floats = PackedMatrix(matrix);
    }
  } else if (part == kWeights) {
    packed.quantized = pack_nbit_codes(format, source, count / layer.columns);
  } else if (layer.block_size > 0) {
    packed.quantized = pack_nbit_zero_points(format, source);
  } else {
    // Here the columns share bytes. Each is given one of its own first.
    const Buffer spread(layer.columns);
    for (size_t i = 0; i < layer.columns; ++i) {
      spread.data()[i] = source[i / (8 / layer.bits)] >> (i * layer.bits % 8);
    }
    packed.quantized = pack_nbit_zero_points(format, spread.data());
  }
  return packed;
}

}  // namespace onnxlet

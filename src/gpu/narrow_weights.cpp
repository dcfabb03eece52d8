#include "gpu/narrow_weights.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "gpu/table.h"

namespace onnxlet::gpu {
namespace {

bool is_bfloat16(float value) { return (std::bit_cast<uint32_t>(value) & 0xffff) == 0; }

// It has eleven digits at most, and is a multiple of the least float16.
bool is_float16(float value) {
  const float steps = value * 0x1p24F;
  return (std::bit_cast<uint32_t>(value) & 0x1fff) == 0 && steps == std::trunc(steps) &&
         (std::abs(value) <= 65504 || std::isinf(value));
}

}  // namespace

bool may_be_narrowed(const Edge* edge) {
  if (!edge || !edge->constant) return false;
  const Tensor& tensor = edge->constant->tensor;
  const auto takes_any_float = [](const Reader& reader) {
    const KernelRow* row = find_kernel_row(*reader.node);
    return row && row->takes_any_float(reader.input);
  };
  return tensor.type() == DType::Float32 && tensor.size() > kSmallConstantBytes / sizeof(float) &&
         std::ranges::all_of(edge->readers, takes_any_float);
}

DType narrowest_type(const Tensor& tensor) {
  const std::span values(tensor.data<float>(), tensor.size());
  if (std::ranges::all_of(values, is_bfloat16)) return DType::Bfloat16;
  return std::ranges::all_of(values, is_float16) ? DType::Float16 : DType::Float32;
}

uint64_t held_bytes(const Edge& edge) {
  const Tensor& tensor = edge.constant->tensor;
  if (!may_be_narrowed(&edge)) return byte_size(tensor.type(), tensor.size());
  return byte_size(tensor.has_data() ? narrowest_type(tensor) : DType::Float16, tensor.size());
}

}  // namespace onnxlet::gpu

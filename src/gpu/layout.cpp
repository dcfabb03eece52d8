#include "gpu/layout.h"

#include <algorithm>

#include "gpu/ops/copy.h"
#include "gpu/ops/formula.h"
#include "gpu/table.h"
#include "ops/table.h"

namespace onnxlet::gpu {
namespace {

bool is_read_in_float16(const Edge* edge, int views_left) {
  const auto takes = [&](const Reader& reader) {
    const Node& node = *reader.node;
    const KernelRow* row = find_kernel_row(node);
    if (has_any(&node, kReadsShape)) return true;
    if (!row || row->weight != Weight::None) {
      return row && row->halves == Halves::All && node.origin.is_float16;
    }
    return views_left > 0 && is_read_in_float16(node.output(), views_left - 1);
  };
  return edge && edge->ports.empty() && std::ranges::all_of(edge->readers, takes);
}

}  // namespace

std::optional<DeviceTensor> slots_of(const Value& value) {
  const Remote* buffer = value.remote().get();
  Shape shape = value.header().shape();
  // A caller, or a Reshape, may have given it another shape.
  if (!is_roomy(buffer) || shape.size() != 4 || shape.count(0, 2) != buffer->heads) return {};
  const size_t row_bytes = shape[3] * size_of(value.header().type());
  if (buffer->pitch % row_bytes != 0) return {};
  shape[2] = static_cast<int64_t>(buffer->pitch / row_bytes);
  return DeviceTensor{value.header().type(), shape, value.remote()};
}

void close_up(Value& value, Pool& pool, size_t node) {
  if (!is_roomy(value.remote().get())) return;
  const Tensor& header = value.header();
  const auto heads = static_cast<int64_t>(value.remote()->heads);
  const auto pitch = static_cast<int64_t>(value.remote()->pitch / size_of(header.type()));
  const Shape box{heads, static_cast<int64_t>(header.size()) / heads};
  const DeviceTensor slots{header.type(), {heads, pitch}, value.remote()};
  const DeviceTensor dense = pool.take(header.type(), header.shape());
  EncodeCall call({}, {}, {}, pool, node);
  copy_box(call, box, {slots, {pitch, 1}}, {dense, box.strides()});
  value.set_remote(dense.buffer);
}

void widen(Value& value, Pool& pool, size_t node) {
  if (!is_narrowed(value.remote().get())) return;
  const DeviceTensor wide = pool.take(DType::Float32, value.header().shape());
  EncodeCall call({}, {}, {}, pool, node);
  Formula formula(call, wide.shape);
  formula.store(formula.operand({DType::Float16, wide.shape, value.remote()}), wide);
  value.set_remote(wide.buffer);
}

bool may_narrow_output(const Node& node) {
  constexpr int kMostViews = 4;
  return node.origin.is_float16 && find_kernel_row(node)->halves != Halves::None &&
         is_read_in_float16(node.output(), kMostViews);
}

}  // namespace onnxlet::gpu

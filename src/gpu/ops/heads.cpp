#include "gpu/ops/heads.h"

namespace onnxlet::gpu {

bool DeviceHeads::has_vectors(size_t depth) const {
  const Heads& steps = layout.strides;
  return steps.column == 1 &&
         (depth | layout.offset | steps.batch | steps.head | steps.row | tensor.size()) % 4 == 0;
}

DeviceHeads dense_heads(EncodeCall& call, DType type, const Shape& dims) {
  return {call.temporary(type, dims), HeadLayout(dims, 0)};
}

void set_steps(Dispatch& dispatch, std::string_view name, const Heads& strides) {
  dispatch.set4(name, static_cast<int64_t>(strides.batch), static_cast<int64_t>(strides.head),
                static_cast<int64_t>(strides.row), static_cast<int64_t>(strides.column));
}

void KeyExtents::read_lengths(EncodeCall& call, size_t input,
                              FunctionRef<KeyExtent(int64_t)> extent_of, const char* pattern,
                              int64_t bound) {
  if (const Tensor* given = call.on_host(input)) {
    for (size_t b = 0; b < given->size(); ++b) {
      const KeyExtent extent = extent_of(given->type() == DType::Int64 ? given->data<int64_t>()[b]
                                                                       : given->data<int32_t>()[b]);
      // A single one goes into the uniforms, and saves a binding.
      if (given->size() > 1) continue;
      common = extent;
      return;
    }
  } else {
    if (least > most) decline("no length fits its keys");
    faults = call.fault_report(pattern);
    reported_bound = bound;
  }
  lengths = call.input(input);
}

void KeyExtents::set_in(Dispatch& dispatch) const {
  dispatch.set4("extent", common.length, common.offset);
  if (!lengths) return;
  dispatch.read("lengths", *lengths)
      .define("LONG_LENGTHS", lengths->type == DType::Int64)
      .set("least_length", least)
      .set("most_length", most)
      .set("length_shift", shift)
      .set("last_queries", last_queries);
}

}  // namespace onnxlet::gpu

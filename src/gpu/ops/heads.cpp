#include "gpu/ops/heads.h"

#include "core/elements.h"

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
    std::optional<KeyExtent> shared;
    bool are_equal = true;
    for (const int64_t length : to_ints(*given)) {
      const KeyExtent extent = extent_of(length);
      are_equal = are_equal && extent.length == shared.value_or(extent).length;
      shared = extent;
    }
    // One for all goes into the uniforms, which saves a binding and lets a cache grow in place.
    if (shared && are_equal) {
      common = *shared;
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

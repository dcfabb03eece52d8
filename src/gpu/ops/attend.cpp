#include "gpu/ops/attend.h"

#include <algorithm>

namespace onnxlet::gpu {
namespace {

// Of shaders/attention_blocks.wgsl. More chunks would spill a thread's results from its registers.
constexpr size_t kBlock = 32;
constexpr size_t kBlockThreads = 64;
constexpr size_t kMostChunks = 4;

// Of shaders/attention_rows.wgsl.
constexpr size_t kMostQueriesByRow = 8;
constexpr size_t kRowThreads = 128;
constexpr int64_t kStateFloats = 24;
// Splitting the keys costs a second dispatch, which only long rows on an idle GPU repay.
constexpr size_t kMostUnsplitKeys = 512;
constexpr size_t kKeysPerSplit = 256;
constexpr size_t kEnoughWorkgroups = 256;

void set_place(Dispatch& dispatch, const std::string& name, size_t offset, const Heads& strides) {
  set_steps(dispatch, name + "_steps", strides);
  dispatch.set(name + "_first", offset);
}

// Returns how the tensor is to be bound.
Lanes set_layout(Dispatch& dispatch, const std::string& name, const DeviceHeads& heads,
                 size_t depth) {
  const bool is_wide = heads.has_vectors(depth);
  set_place(dispatch, name, heads.layout.offset, heads.layout.strides);
  dispatch.define("WIDE_" + name, is_wide);
  return four_if(is_wide);
}

void set_masks(Dispatch& dispatch, const Attention& a, const AttentionOperands& operands) {
  dispatch.set("fill", a.masks[0].fill);
  for (size_t i = 0; i < 2; ++i) {
    const std::optional<DeviceMask>& mask = operands.masks[i];
    if (!mask) continue;
    if (size_of(mask->tensor.type) > 4) decline("its shader takes no mask of 64 bits");
    const std::string name = i == 0 ? "mask" : "second_mask";
    const bool is_boolean = mask->tensor.type == DType::Bool;
    const bool is_plain = mask->kind == DeviceMask::Kind::Plain;
    dispatch.read(name, mask->tensor)
        .define("APPLY_" + name, !is_plain    ? "padded"
                                 : is_boolean ? "chosen"
                                              : "added");
    set_place(dispatch, name, mask->offset, a.masks[i].elements);
    if (i > 0) continue;
    dispatch.define("GUARDS_MASK", a.guard == Attention::Guard::MaskedRows && !is_boolean)
        .define("MASK_IS_LIST", mask->kind == DeviceMask::Kind::Ends)
        .set("mask_starts", mask->tensor.size() == 2 * a.batches ? a.batches : 0);
  }
}

// Says all that shaders/attention.wgsl needs.
Dispatch start(EncodeCall& call, const char* shader, const Attention& a,
               const AttentionOperands& operands) {
  const auto& [query, key, value, result, extents, masks, sinks, sink] = operands;
  // No query is as far as this from any key.
  const size_t reach = a.keys + a.queries;
  Dispatch dispatch(call, shader);
  dispatch.read("query", query.tensor, set_layout(dispatch, "query", query, a.depth));
  dispatch.read("key", key.tensor, set_layout(dispatch, "key", key, a.depth));
  dispatch.read("value", value.tensor, set_layout(dispatch, "value", value, a.value_depth));
  dispatch.write("result", result.tensor, set_layout(dispatch, "result", result, a.value_depth));
  set_masks(dispatch, a, operands);
  extents.set_in(dispatch);
  if (extents.faults) {
    dispatch.write_atomically("faults", *extents.faults)
        .set("reported_bound", extents.reported_bound);
  }
  if (sinks) dispatch.read("sinks", *sinks);
  dispatch.set("heads", a.heads)
      .set("group", a.group)
      .set("queries", a.queries)
      .set("depth", a.depth)
      .set("width", a.value_depth)
      .set("left", std::min<size_t>(a.left, reach))
      .set("right", std::min<size_t>(a.right, reach))
      .set("scale", static_cast<float>(a.scale))
      .set("softcap", a.softcap)
      .set("sink", sink)
      .set("guards_zero", a.is_guarded(0))
      .set("guards_nan", a.is_guarded(NAN))
      .define("CAPS", a.softcap > 0);
  return dispatch;
}

void attend_in_blocks(EncodeCall& call, const Attention& a, const AttentionOperands& operands) {
  const size_t tiles = divide_up(a.value_depth, kBlock * kMostChunks);
  start(call, "attention_blocks", a, operands)
      .set("tiles", tiles)
      .define("CHUNKS", static_cast<int64_t>(divide_up(a.value_depth, kBlock * tiles)))
      .groups(a.batches * a.heads * divide_up(a.queries, kBlock) * tiles, kBlockThreads);
}

void attend_by_row(EncodeCall& call, const Attention& a, const AttentionOperands& operands) {
  const size_t lanes = std::min(divide_up(a.value_depth, 4), kRowThreads);
  const size_t tiles = divide_up(a.value_depth, 4 * lanes);
  const size_t tasks = a.batches * (a.heads / a.group) * divide_up(a.group * a.queries, 4) * tiles;
  size_t keys = operands.extents.common.length;
  if (a.right == 0) keys = std::min(keys, a.left + a.queries);
  const size_t splits = keys <= kMostUnsplitKeys ? 1
                                                 : std::min(divide_up(keys, kKeysPerSplit),
                                                            divide_up(kEnoughWorkgroups, tasks));
  const auto count = static_cast<int64_t>(splits > 1 ? tasks * splits * lanes : 1);
  const DeviceTensor states = call.temporary(DType::Float32, {count, kStateFloats});
  for (const bool merges : {false, true}) {
    if (merges && splits == 1) break;
    start(call, "attention_rows", a, operands)
        .write("states", states, Lanes::Four)
        .set("lanes", lanes)
        .set("tiles", tiles)
        .set("splits", splits)
        .set("merges", merges)
        .groups(merges ? tasks : tasks * splits, kRowThreads);
  }
}

}  // namespace

void require_elements(const Attention& a) {
  for (const size_t size : {a.batches, a.queries, a.keys, a.depth, a.value_depth}) {
    if (size == 0) decline("one of its operands is empty");
  }
}

void attend(EncodeCall& call, const Attention& attention, const AttentionOperands& operands) {
  require_elements(attention);
  const bool goes_by_row = attention.queries <= kMostQueriesByRow;
  call.method = goes_by_row ? "attention by row" : "attention in blocks";
  (goes_by_row ? attend_by_row : attend_in_blocks)(call, attention, operands);
}

}  // namespace onnxlet::gpu

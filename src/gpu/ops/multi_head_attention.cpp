// com.microsoft's MultiHeadAttention, and what its Attention and QAttention become.
#include "gpu/kernel.h"
#include "gpu/ops/attend.h"
#include "gpu/ops/copy.h"
#include "gpu/ops/head_rows.h"
#include "ops/attention/multi_head_attention_description.h"

namespace onnxlet::gpu {
namespace {

void attend_to(EncodeCall& call, const PaddedAttention& padded, const DeviceHeads& query,
               const DeviceHeads& key, const DeviceHeads& value) {
  Attention a = padded.attention;
  const DeviceTensor result = call.output();
  AttentionOperands operands{
      query, key, value, {result, HeadLayout(result.shape, padded.heads)}, equal_extents(a.keys)};
  if (padded.has_padding) {
    using enum DeviceMask::Kind;
    const DeviceTensor mask = call.input(padded.mask_input);
    operands.masks[0] = {mask, mask.shape.size() == 1 ? Ends : Padding};
    a.masks[0].fill = padded.filter;
  }
  if (call.has(padded.bias_input)) operands.masks[1] = {call.input(padded.bias_input)};
  attend(call, a, operands);
}

class MultiHeadAttention final : public Described<MultiHeadAttentionDescription> {
 public:
  explicit MultiHeadAttention(NodeReader& node) : Described(node) {
    if (wants_scores_) decline("its shader does not give the scores");
  }

  void encode(EncodeCall& call) override {
    require_elements(padded_.attention);
    if (is_shared_ && follows_beams_) decline("its shader does not follow beams");
    const size_t keys = padded_.attention.keys;
    const HeadLayout layouts[] = {padded_.query, padded_.key, padded_.value};
    RowsOptions options{equal_extents(keys, keys - padded_.key.length), is_shared_};
    std::vector<RowsPart> parts;
    DeviceHeads operands[kValue + 1];
    for (const size_t operand : {kQuery, kKey, kValue}) {
      RowsPart part{{call.input(source_of(call, operand)), layouts[operand]}};
      if (takes_bias(call, operand)) {
        options.bias = call.input(kBias);
        part.bias_first = static_cast<int64_t>(bias_start(operand));
      }
      if (operand != kQuery && has_cache_) {
        part.extend(call, operand + kPastKey - kKey, operand, call.type(kQuery),
                    is_shared_ ? call.shape(kPastKey)[2] : keys, options.extents);
      } else if (part.bias_first >= 0) {
        part.target = dense_heads(call, DType::Float32, layouts[operand].dims());
      }
      operands[operand] = part.target.tensor.buffer ? part.target : part.fresh;
      if (part.target.tensor.buffer) parts.push_back(part);
    }
    write_rows(call, parts, options);
    attend_to(call, padded_, operands[kQuery], operands[kKey], operands[kValue]);
  }

  static constexpr uint32_t kHostInputs = 1U << kPastLength;
};

class ProjectedAttention final : public Described<ProjectedAttentionDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    require_elements(padded_.attention);
    const DeviceTensor product = call.input(kProduct);
    const DeviceHeads query{product, padded_.query};
    if (!has_cache_) {
      attend_to(call, padded_, query, {product, padded_.key}, {product, padded_.value});
      return;
    }
    const DeviceTensor present =
        call.output_count() > 1 ? call.output(1) : call.temporary(product.type, present_);
    const Shape strides = present_.strides();
    const Shape& x = product.shape;
    const int64_t depth = present_[4];
    if (call.has(kPast)) {
      const DeviceTensor past = call.input(kPast);
      copy_box(call, past.shape, {past, past.shape.strides()}, {present, strides});
    }
    copy_box(call, {2, x[0], padded_.heads, x[1], depth},
             {product,
              {padded_.heads * depth, x[1] * x[2], depth, x[2], 1},
              static_cast<int64_t>(padded_.key.offset)},
             {present, strides, (present_[3] - x[1]) * depth});
    const DeviceHeads key{present, HeadLayout(present_.slice(1), 0)};
    DeviceHeads value = key;
    value.layout.offset = present.size() / 2;
    attend_to(call, padded_, query, key, value);
  }
};

constexpr TypeSet kTypes = kReals | types(DType::Int32);

constexpr KernelRow kRows[] = {
    {"com.microsoft.MultiHeadAttention", kTypes, make_kernel<MultiHeadAttention>,
     MultiHeadAttention::kHostInputs, Weight::Heavy, Halves::All},
    {"onnxlet.ProjectedAttention", kTypes, make_kernel<ProjectedAttention>, 0, Weight::Heavy},
};

}  // namespace

KernelRows multi_head_attention_kernels() { return kRows; }

}  // namespace onnxlet::gpu

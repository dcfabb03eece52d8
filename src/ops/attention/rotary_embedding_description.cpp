#include "ops/attention/rotary_embedding_description.h"

#include <algorithm>

#include "ops/attention/head_attributes.h"

namespace onnxlet {
namespace {

RotarySections read_sections(NodeReader& node) {
  const Shape sizes(node.integers("mrope_section"));
  require(
      sizes.size() == 3 && std::ranges::min(sizes) >= 0 && std::ranges::max(sizes) <= kMaxElements,
      "mrope_section may not be {}", sizes);
  return {sizes, node.flag("mrope_layout"), node.real("scale", 1)};
}

}  // namespace

RotaryEmbeddingDescription::RotaryEmbeddingDescription(NodeReader& node, Form form)
    : is_standard_(form == Form::Standard),
      is_multimodal_(form == Form::Multimodal),
      cos_input_(is_standard_ ? 1 : 2),
      ids_input_(is_standard_ ? 3 : 1),
      heads_(read_head_count(node, "num_heads", true)),
      rotated_(node.integer("rotary_embedding_dim", 0)),
      rotation_{cos_input_, node.flag("interleaved"),
                is_multimodal_ ? read_sections(node) : RotarySections()} {
  // The standard defines the look-up by a Gather, where negative indices count from the end.
  rotation_.wraps = is_standard_;
  if (is_standard_) return;
  // The first only lifts a check in onnxruntime, whose RotaryEmbedding never applies the second.
  node.ignore("is_packed_batching");
  node.ignore("scale");
}

void RotaryEmbeddingDescription::reshape(ReshapeCall& call) {
  const Shape& x = call.shape(0);
  const bool has_ids = call.has(ids_input_);
  const size_t table_rank = has_ids ? 2 : 3;
  call.require_rank(cos_input_, table_rank);
  const Shape& table = call.shape(cos_input_);
  int64_t heads = heads_;
  if (heads == 0 && !is_standard_ && x.size() == 3 && rotated_ == 0 && table[1] > 0) {
    heads = x[2] / (2 * table[1]);
  }
  layout_ = HeadLayout(x, heads);
  rotation_.reshape(call, table_rank, rotated_ != 0 ? rotated_ : layout_.depth, layout_.depth);

  const Shape dims = layout_.dims();
  const Shape tokens{dims[0], dims[2]};
  if (has_ids) call.require_type(ids_input_, types(DType::Int64));
  if (is_multimodal_) call.require_shape(ids_input_, {3, dims[0], dims[2]});
  const Shape given = has_ids ? call.shape(ids_input_) : table.slice(0, 2);
  rotation_.counts_up = !is_standard_ && given.size() < 2 && given.count() == 1;
  rotation_.id_strides = is_multimodal_        ? Shape{dims[2], 1}
                         : rotation_.counts_up ? Shape{0, 0}
                                               : broadcast_strides(given, tokens);
  call.declare(0, call.type(0), x);
}

}  // namespace onnxlet

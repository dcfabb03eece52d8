// RotaryEmbedding of the standard and of com.microsoft, which differ in the order of their inputs
// and in what they do without a position for each token. MRotaryEmbedding has three for each.
#include <algorithm>

#include "ops/attention/delivery.h"
#include "ops/attention/head_attributes.h"
#include "ops/attention/rotation.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

enum class Form : uint8_t { Standard, Microsoft, Multimodal };

RotarySections read_sections(NodeReader& node) {
  const Shape sizes(node.integers("mrope_section"));
  require(
      sizes.size() == 3 && std::ranges::min(sizes) >= 0 && std::ranges::max(sizes) <= kMaxElements,
      "mrope_section may not be {}", sizes);
  return {sizes, node.flag("mrope_layout"), node.real("scale", 1)};
}

class RotaryEmbedding final : public Op {
 public:
  RotaryEmbedding(NodeReader& node, Form form)
      : is_standard_(form == Form::Standard),
        is_multimodal_(form == Form::Multimodal),
        cos_input_(is_standard_ ? 1 : 2),
        ids_input_(is_standard_ ? 3 : 1),
        heads_(read_head_count(node, "num_heads", true)),
        rotated_(node.integer("rotary_embedding_dim", 0)),
        rotation_{cos_input_, node.flag("interleaved"),
                  is_multimodal_ ? read_sections(node) : RotarySections()} {
    if (is_standard_) return;
    // The first only lifts a check in onnxruntime, whose RotaryEmbedding never applies the second.
    node.ignore("is_packed_batching");
    node.ignore("scale");
  }

  void reshape(ReshapeCall& call) override {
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
    counts_up_ = !is_standard_ && given.size() < 2 && given.count() == 1;
    id_strides_ = is_multimodal_ ? Shape{dims[2], 1}
                  : counts_up_   ? Shape{0, 0}
                                 : broadcast_strides(given, tokens);
    call.declare(0, call.type(0), x);
  }

  void run(RunCall& call) override {
    const int64_t* ids = call.has(ids_input_) ? call.input(ids_input_).data<int64_t>() : nullptr;
    const Tensor result = result_for(call, 0, DType::Float32);
    const int64_t rows = call.shape(cos_input_)[0];
    const auto position = [&](size_t batch, size_t token) {
      const int64_t index = batch * id_strides_[0] + token * id_strides_[1];
      const int64_t id = ids ? ids[index] : index;
      // The standard defines the look-up by a Gather, where negative indices count from the end.
      if (is_standard_ && id < 0 && id >= -rows) return id + rows;
      return checked_add(id, counts_up_ ? token : 0);
    };
    rotate_heads(call, rotation_, layout_, call.converted(call.input(0), DType::Float32),
                 layout_.in(result), position);
    deliver(call, 0, result);
  }

 private:
  bool is_standard_;
  bool is_multimodal_;
  size_t cos_input_;
  size_t ids_input_;
  int64_t heads_;
  int64_t rotated_;
  Rotation rotation_;

  HeadLayout layout_;
  bool counts_up_ = false;  // from a single position, that of the first token
  Shape id_strides_;
};

constexpr TypeSet kTypes = kHalves | types(DType::Float32);
constexpr Traits kTraits = kKeepsShape | kWidens;

constexpr OpRow kRows[] = {
    {"RotaryEmbedding", {23}, {3, 4}, kTypes, make<RotaryEmbedding, Form::Standard>, kTraits},
    {"com.microsoft.RotaryEmbedding",
     {1},
     {4, 4},
     kTypes,
     make<RotaryEmbedding, Form::Microsoft>,
     kTraits},
    {"com.microsoft.MRotaryEmbedding",
     {1},
     {4, 4},
     kTypes,
     make<RotaryEmbedding, Form::Multimodal>,
     kTraits},
};

}  // namespace

OpRows rotary_embedding_ops() { return kRows; }

}  // namespace onnxlet

// What com.microsoft's MultiHeadAttention and its kin mean, whichever device runs them.
#pragma once

#include <optional>

#include "ops/attention/heads.h"
#include "ops/op.h"

namespace onnxlet {

// What the operators share: attributes, the padding mask and the bias of the scores.
struct PaddedAttention {
  PaddedAttention(NodeReader& node, size_t mask_input, size_t bias_input);

  // Follows the setting of the three layouts, and declares the first output.
  void plan(ReshapeCall& call, size_t past);

  int64_t heads;
  size_t mask_input;
  size_t bias_input;
  std::optional<float> scale;
  float filter;  // what is added to the score of a key that is padding
  bool is_causal;

  Attention attention;
  HeadLayout query;
  HeadLayout key;
  HeadLayout value;
  bool has_padding = false;
  Shape padding_shape;

 private:
  bool plan_padding(ReshapeCall& call);
};

class MultiHeadAttentionDescription : public Op {
 public:
  explicit MultiHeadAttentionDescription(NodeReader& node);

  void reshape(ReshapeCall& call) override;

 protected:
  enum Input : uint8_t {
    kQuery,
    kKey,
    kValue,
    kBias,
    kMask,
    kScoreBias,
    kPastKey,
    kPastValue,
    kPastLength,
    kBeams,
  };

  // The input that holds the queries, keys or values.
  // Those that are left out are packed into the last that is given.
  static size_t source_of(const Call& call, size_t operand);
  // Keys and values of rank 4 are an earlier run's, and have had their bias.
  static bool takes_bias(const Call& call, size_t operand) {
    return call.has(kBias) && call.shape(operand).size() == 3;
  }
  size_t bias_start(size_t operand) const {
    return operand * padded_.query.heads * padded_.query.depth;
  }

  PaddedAttention padded_;
  bool has_cache_;
  bool wants_scores_;
  bool is_shared_ = false;  // the past has the size of the present
  bool follows_beams_ = false;

 private:
  size_t used_rows(ReshapeCall& call, size_t capacity);
  HeadLayout layout_of(ReshapeCall& call, Input operand) const;
};

// onnxlet.ProjectedAttention is com.microsoft.Attention after its matrix product. It takes the
// product, then Attention's own inputs from mask_index on, and has Attention's attributes.
class ProjectedAttentionDescription : public Op {
 public:
  explicit ProjectedAttentionDescription(NodeReader& node);

  void reshape(ReshapeCall& call) override;

 protected:
  enum Input : uint8_t { kProduct, kMask, kPast, kScoreBias };

  PaddedAttention padded_;
  Shape widths_;
  bool has_cache_;
  Shape present_;
};

}  // namespace onnxlet

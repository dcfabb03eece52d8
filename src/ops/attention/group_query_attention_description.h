// com.microsoft.GroupQueryAttention: the attention of a decoder, with its rotary embedding and its
// cache. The cache may be of another floating-point type than the queries, or quantized. With
// sliding_window_cache it has a fixed number of rows, and its first hold the latest tokens.
#pragma once

#include <optional>
#include <utility>

#include "ops/attention/quantized_cache_description.h"
#include "ops/attention/rotation_description.h"
#include "ops/op.h"

namespace onnxlet {

class GroupQueryAttentionDescription : public Op {
 public:
  explicit GroupQueryAttentionDescription(NodeReader& node);

  void reshape(ReshapeCall& call) override;
  void infer(InferCall& call) const override;

 protected:
  enum Input : uint8_t {
    kQuery,
    kKey,
    kValue,
    kPastKey,
    kPastValue,
    kLastIndices,
    kTotal,
    kCos,
    kSin,
    kPositions,
    kBias,
    kSinks,
    kKeyScale,
    kValueScale,
    kQueryNorm,
    kKeyNorm,
    kQueryLengths,
  };

  // Comes first in a run, with total_sequence_length. Returns the length of the presents.
  size_t take_total(const Call& call, const Tensor& total);
  // A first prompt is padded on the right. Later, each entry's new rows end its own sequence.
  bool is_prompt() const { return total_ == static_cast<int64_t>(query_.length); }
  // The fewest and the most keys that a batch entry may have.
  std::pair<int64_t, int64_t> valid_lengths() const;
  // That of a batch entry with this element of seqlens_k, which is checked.
  KeyExtent extent_of(const Call& call, int64_t last_index) const;

  int64_t query_heads_;
  int64_t key_heads_;
  std::optional<float> scale_;
  bool rotates_;
  bool is_smooth_;
  bool slides_;
  Rotation rotation_;
  QuantizedCache quantized_[2];  // the keys' and the values'
  float epsilons_[2];            // of the queries' norm and the keys'
  bool wants_scores_;
  ScoreStage stage_ = ScoreStage::Masked;

  Attention attention_;
  HeadLayout query_;
  HeadLayout key_;
  HeadLayout value_;
  size_t past_ = 0;
  int64_t total_ = 0;

 private:
  size_t checked_past(ReshapeCall& call, size_t which, const HeadLayout& fresh);
  void check_options(ReshapeCall& call);
};

}  // namespace onnxlet

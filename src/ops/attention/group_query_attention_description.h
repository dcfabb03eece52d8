// com.microsoft.GroupQueryAttention: the attention of a decoder, with its rotary embedding and its
// cache. The cache may be of another floating-point type than the queries, or quantized. With
// sliding_window_cache it has a fixed number of rows, and its first hold the latest tokens.
#pragma once

#include <optional>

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

 private:
  size_t checked_past(ReshapeCall& call, size_t which, const HeadLayout& fresh);
  void check_options(ReshapeCall& call);
};

}  // namespace onnxlet

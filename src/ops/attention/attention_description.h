// What the standard's Attention means, whichever device runs it.
#pragma once

#include <optional>

#include "ops/attention/heads.h"
#include "ops/op.h"

namespace onnxlet {

class AttentionDescription : public Op {
 public:
  explicit AttentionDescription(NodeReader& node);

  void reshape(ReshapeCall& call) override;

 protected:
  enum Input : uint8_t { kQuery, kKey, kValue, kMask, kPastKey, kPastValue, kLengths };

  static constexpr const char* kBadLength = "nonpad_kv_seqlen has {}, but there are {} keys";

  // That of a batch entry with this element of nonpad_kv_seqlen, which is checked.
  KeyExtent extent_of(int64_t length) const;

  int64_t query_heads_;
  int64_t key_heads_;
  std::optional<float> scale_;
  bool pads_any_mask_;
  bool has_cache_;
  bool wants_scores_;
  ScoreStage stage_;

  Attention attention_;
  HeadLayout query_;
  HeadLayout key_;
  HeadLayout value_;
  size_t past_ = 0;
  size_t unmasked_keys_ = 0;

 private:
  void check_mask(ReshapeCall& call);
};

}  // namespace onnxlet

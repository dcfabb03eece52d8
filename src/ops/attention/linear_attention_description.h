// What LinearAttention means, of the standard and of com.microsoft, whichever device runs it.
#pragma once

#include <optional>

#include "ops/attention/heads.h"
#include "ops/op.h"

namespace onnxlet {

class LinearAttentionDescription : public Op {
 public:
  LinearAttentionDescription(NodeReader& node, bool is_standard);

  void reshape(ReshapeCall& call) override;

 protected:
  enum Input : uint8_t { kQuery, kKey, kValue, kState, kDecay, kRate };
  enum class Rule : uint8_t { GatedDelta, Gated, Delta, Linear };

  // How many states in a row read one head of the queries, and of the keys.
  struct SharedHeads {
    size_t query = 1;
    size_t key = 1;
  };

  bool is_standard_;
  int64_t query_heads_;
  int64_t key_heads_;
  std::optional<float> scale_;

  Attention attention_;
  HeadLayout query_;
  HeadLayout key_;
  HeadLayout value_;
  SharedHeads shared_;
  Heads decay_;
  Heads rate_;
  Shape state_;

 private:
  int64_t heads_in_key(int64_t width) const;
  size_t spread(HeadLayout& layout) const;
  Heads gate_strides(ReshapeCall& call, Input input, int64_t width, size_t step) const;
};

}  // namespace onnxlet

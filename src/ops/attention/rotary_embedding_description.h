// RotaryEmbedding of the standard and of com.microsoft, which differ in the order of their inputs
// and in what they do without a position for each token. MRotaryEmbedding has three for each.
#pragma once

#include "ops/attention/heads.h"
#include "ops/attention/rotation_description.h"
#include "ops/op.h"

namespace onnxlet {

class RotaryEmbeddingDescription : public Op {
 public:
  enum class Form : uint8_t { Standard, Microsoft, Multimodal };

  RotaryEmbeddingDescription(NodeReader& node, Form form);

  void reshape(ReshapeCall& call) override;

 protected:
  bool is_standard_;
  bool is_multimodal_;
  size_t cos_input_;
  size_t ids_input_;
  int64_t heads_;
  int64_t rotated_;
  Rotation rotation_;

  HeadLayout layout_;
};

}  // namespace onnxlet

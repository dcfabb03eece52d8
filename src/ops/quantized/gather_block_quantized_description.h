// What GatherBlockQuantized means, whichever device runs it: a Gather that dequantizes only what it
// picks, and gives zeros for an index out of range.
#pragma once

#include "ops/op.h"

namespace onnxlet {

class GatherBlockQuantizedDescription : public Op {
 public:
  static constexpr TypeSet kFloatCodes =
      (kFloat8s & ~types(DType::Float8e8m0)) | types(DType::Float4e2m1);
  static constexpr TypeSet kCodes = kFloatCodes | types(DType::Int4, DType::Uint4, DType::Uint8);

  explicit GatherBlockQuantizedDescription(NodeReader& node);

  void reshape(ReshapeCall& call) override;

 protected:
  enum Input : uint8_t { Data, Indices, Scales, ZeroPoints };

  // With a block_size of 0, the whole axis is one block.
  size_t block() const { return block_size_ > 0 ? block_size_ : kMaxElements; }

  int64_t gather_axis_;
  int64_t quantize_axis_;
  size_t bits_;
  size_t block_size_ = 0;

  size_t axis_ = 0;
  size_t block_axis_ = 0;
  // The data as codes: a byte may hold several along the last axis.
  DType code_type_ = DType::Undefined;
  Shape shape_;
  float center_ = 0;
  Shape scale_strides_;
  Shape zero_point_strides_;
};

}  // namespace onnxlet

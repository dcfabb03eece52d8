// What QuantizeLinear and DequantizeLinear mean, whichever device runs them.
#pragma once

#include "ops/op.h"

namespace onnxlet {

// The least and the greatest value of an integer type of up to 16 bits.
struct Levels {
  int32_t low;
  int32_t high;
};

inline Levels levels_of(DType type) {
  const int32_t count = 1 << bits_of(type);
  const int32_t low = is_in(type, kSigned | types(DType::Int4, DType::Int2)) ? -count / 2 : 0;
  return {low, low + count - 1};
}

// Which scale and zero point each element has, where the input is [outer, length, inner]. Blocked
// scales are [outer, count, inner], and others [length]. One scale for all counts as one block.
struct ScaleBlocks {
  size_t count() const { return (length + block - 1) / block; }

  size_t length = 0;
  size_t inner = 0;
  size_t block = 0;
  bool is_blocked = false;
};

// What both directions share.
class LinearDescription : public Op {
 public:
  static constexpr TypeSet kRealTypes = kHalves | types(DType::Float32);
  static constexpr TypeSet kQuantized = kBytes | types(DType::Int16, DType::Uint16) | kPacked |
                                        (kFloat8s & ~types(DType::Float8e8m0));

 protected:
  explicit LinearDescription(NodeReader& node);

  // Checks the scale and the zero point, and sets `blocks_`.
  void place_grid(ReshapeCall& call);

  DType type_ = DType::Undefined;  // of the output, if an attribute gives it
  ScaleBlocks blocks_;

 private:
  int64_t axis_ = 1;
  int64_t block_size_ = 0;
};

class QuantizeDescription : public LinearDescription {
 public:
  void reshape(ReshapeCall& call) override;

  void infer(InferCall& call) const override;

 protected:
  explicit QuantizeDescription(NodeReader& node);

  // The type to which the input, the scale and their ratio are rounded.
  DType precision_of(const Call& call) const {
    const DType precision = precision_ == DType::Undefined ? call.type(1) : precision_;
    // A double holds every int32.
    return precision == DType::Int32 ? DType::Float64 : precision;
  }

  Rounding rounding_;

 private:
  DType precision_ = DType::Undefined;
};

class DequantizeDescription : public LinearDescription {
 public:
  void reshape(ReshapeCall& call) override;

  void infer(InferCall& call) const override;

 protected:
  explicit DequantizeDescription(NodeReader& node);
};

}  // namespace onnxlet

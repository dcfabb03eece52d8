// The layout of a panel of n-bit codes. Only kernel sources include this.
//
// A unit is what one dot_pairs takes: a quad of columns at a pair of depths, in eight 16-bit lanes.
// Units are numbered 4 * pair + quad, and 16 / bits of them share a vector, from the low bits up.
#pragma once

#include <bit>

#include "kernels/lanes.h"
#include "kernels/nbit_matrix.h"

namespace onnxlet {

class NBitPanel {
 public:
  static constexpr size_t kQuads = NBitFormat::kPanel / 4;

  // The bits of a lane that are stored flipped. As a signed number, a lane of 4-bit codes then has
  // its last code less 8 at the top.
  static constexpr uint16_t flipped(size_t bits) { return bits == 4 ? 0x8000 : 0; }

  ONNXLET_INLINE static simd::i16x8 unit(const std::byte* codes, size_t bits, size_t index) {
    using namespace simd;
    const u16x8 lanes = load<u16x8>(codes + index * bits / 16 * 16) ^ flipped(bits);
    const auto shift = static_cast<uint16_t>(index * bits % 16);
    return as<i16x8>(lanes >> shift & static_cast<uint16_t>((1 << bits) - 1));
  }

  ONNXLET_INLINE NBitPanel(const NBitMatrix& matrix, size_t index)
      : matrix_(matrix),
        codes_(matrix.codes + index * matrix.panel_bytes()),
        first_block_(index * matrix.blocks()),
        group_shift_(std::countr_zero(matrix.block_size / matrix.group_size())) {}

  const std::byte* codes() const { return codes_; }
  size_t block_of(size_t group) const { return group >> group_shift_; }
  bool has_zero_points() const { return matrix_.whole_zero_points || matrix_.real_zero_points; }

  ONNXLET_INLINE simd::f32x4 scales(size_t block, size_t quad) const {
    return simd::load(matrix_.scales + place(block) + 4 * quad);
  }

  ONNXLET_INLINE simd::f32x4 zero_points(size_t block, size_t quad) const {
    using namespace simd;
    if (matrix_.whole_zero_points) {
      return to_float(load_widened<uint8_t>(matrix_.whole_zero_points + place(block) + 4 * quad));
    }
    if (matrix_.real_zero_points) return load(matrix_.real_zero_points + place(block) + 4 * quad);
    return splat(static_cast<float>(matrix_.center()));
  }

 private:
  size_t place(size_t block) const { return (first_block_ + block) * NBitFormat::kPanel; }

  NBitMatrix matrix_;
  const std::byte* codes_;
  size_t first_block_;
  int group_shift_;
};

}  // namespace onnxlet

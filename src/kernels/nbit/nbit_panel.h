// The layout of a panel of n-bit codes. Only kernel sources include this.
//
// A unit is what one dot_pairs takes: a quad of columns at a pair of depths, in eight 16-bit lanes.
// A step is the units of four pairs, numbered 4 * pair + quad. 16 / bits of them share a vector,
// from the low bits up. Step i of every group lies in plane i of the matrix: one core reads several
// streams from memory much faster than one.
#pragma once

#include <bit>

#include "kernels/nbit/nbit_matrix.h"
#include "kernels/simd/lanes.h"
#include "kernels/simd/registers.h"

namespace onnxlet {

class NBitPanel {
 public:
  static constexpr size_t kQuads = NBitFormat::kPanel / 4;
  static constexpr size_t kStepPairs = 4;
  static constexpr size_t kStepDepth = 2 * kStepPairs;

  static constexpr size_t step_bytes(size_t bits) { return NBitFormat::kPanel * bits; }
  static size_t plane_bytes(const NBitFormat& format) {
    return format.panels() * format.groups() * step_bytes(format.bits);
  }
  // Of the step that holds a row.
  static size_t offset_of(const NBitFormat& format, size_t panel, size_t row) {
    const size_t group = row >> std::countr_zero(format.group_size());
    const size_t plane = (row & (format.group_size() - 1)) / kStepDepth;
    return plane * plane_bytes(format) +
           (panel * format.groups() + group) * step_bytes(format.bits);
  }

  // A lane of 4-bit codes is stored with its top bit flipped. As a signed number, it then has its
  // last code less 8 at the top.
  ONNXLET_INLINE static simd::u16x8 flip(simd::u16x8 lanes, size_t bits) {
    return bits == 4 ? lanes ^ held_bits<simd::u16x8>(0x8000'8000) : lanes;
  }

  ONNXLET_INLINE static simd::i16x8 unit(const std::byte* step, size_t bits, size_t index) {
    using namespace simd;
    const auto lanes = load<u16x8>(step + index * bits / 16 * 16);
    const auto shift = static_cast<uint16_t>(index * bits % 16);
    if (shift + bits == 16) return as<i16x8>(flip(lanes, bits) >> shift);
    return as<i16x8>(lanes >> shift & held_bits<u16x8>(((1U << bits) - 1) * 0x0001'0001));
  }

  ONNXLET_INLINE NBitPanel(const NBitMatrix& matrix, size_t index)
      : matrix_(matrix),
        index_(index),
        first_block_(index * matrix.blocks()),
        group_shift_(std::countr_zero(matrix.block_size) - std::countr_zero(matrix.group_size())) {}

  const std::byte* step(size_t row) const {
    return matrix_.codes + offset_of(matrix_, index_, row);
  }
  size_t block_of(size_t group) const { return group >> group_shift_; }
  bool has_zero_points() const { return matrix_.whole_zero_points || matrix_.real_zero_points; }

  const float* scales(size_t block) const { return matrix_.scales + place(block); }

  ONNXLET_INLINE simd::i32x4 whole_zero_points(size_t block, size_t quad) const {
    return simd::load_widened<uint8_t>(matrix_.whole_zero_points + place(block) + 4 * quad);
  }

  ONNXLET_INLINE simd::f32x4 zero_points(size_t block, size_t quad) const {
    using namespace simd;
    if (matrix_.whole_zero_points) return to_float(whole_zero_points(block, quad));
    if (matrix_.real_zero_points) return load(matrix_.real_zero_points + place(block) + 4 * quad);
    return splat(static_cast<float>(matrix_.center()));
  }

 private:
  size_t place(size_t block) const { return (first_block_ + block) * NBitFormat::kPanel; }

  NBitMatrix matrix_;
  size_t index_;
  size_t first_block_;
  int group_shift_;
};

}  // namespace onnxlet

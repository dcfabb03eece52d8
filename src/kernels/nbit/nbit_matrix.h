// A matrix of 2-, 4- or 8-bit codes that stand for (code - zero point) * scale. Each column has a
// scale and a zero point for each block of its depth.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "core/buffer.h"

namespace onnxlet {

struct NBitFormat {
  // Codes, scales and zero points are packed in panels of this many columns.
  static constexpr size_t kPanel = 16;

  size_t depth = 0;
  size_t columns = 0;
  size_t bits = 4;
  size_t block_size = 16;  // a power of two, from 16 up

  size_t blocks() const { return (depth + block_size - 1) >> std::countr_zero(block_size); }
  size_t panels() const { return (columns + kPanel - 1) / kPanel; }
  // The zero point where none is given.
  int32_t center() const { return 1 << (bits - 1); }

  // Products are summed as integers within a group, which is a block or a part of one.
  size_t group_size() const { return std::min<size_t>(block_size, 32); }
  size_t groups() const { return (depth + group_size() - 1) >> std::countr_zero(group_size()); }
  size_t padded_depth() const { return groups() * group_size(); }
};

// Packed parts, in memory that something else owns.
struct NBitMatrix : NBitFormat {
  const std::byte* codes = nullptr;
  const float* scales = nullptr;
  // At most one of these.
  const uint8_t* whole_zero_points = nullptr;
  const float* real_zero_points = nullptr;
};

// The sources hold one column after the other. Codes fill their bytes from the low bits up.

// A column has whole blocks, or else `stride` bytes. Then the source is over-read by up to a group.
Buffer pack_nbit_codes(const NBitFormat& format, const std::byte* source, size_t stride = 0);
// Scales, or real zero points.
Buffer pack_nbit_reals(const NBitFormat& format, const float* source);
// They are as wide as the codes, and each column starts a byte.
Buffer pack_nbit_zero_points(const NBitFormat& format, const std::byte* source);

// Writes a panel's depth x kPanel numbers. `block_of`, unless it is null, names each row's block.
void decode_nbit_panel(const NBitMatrix& matrix, size_t panel, const int32_t* block_of,
                       float* target);

void decode_nbit_column(const NBitMatrix& matrix, size_t column, float* target);

}  // namespace onnxlet

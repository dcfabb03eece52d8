#include "kernels/nbit_matrix.h"

#include "kernels/nbit_panel.h"

namespace onnxlet {
namespace {

using namespace simd;

constexpr size_t kPanel = NBitFormat::kPanel;
constexpr size_t kQuads = NBitPanel::kQuads;

// Copies of the last column fill up the last panel.
size_t source_column(const NBitFormat& format, size_t panel, size_t column) {
  return std::min(panel * kPanel + column, format.columns - 1);
}

// Turns one 32-bit word of each column into four vectors.
template <size_t kBits>
void pack_words(const u32x4 (&words)[kQuads], std::byte* target) {
  constexpr uint32_t kMask = (1 << kBits) - 1;
  u32x4 vectors[4] = {};
#pragma GCC unroll 32
  for (size_t unit = 0; unit < 64 / kBits; ++unit) {
    const u32x4 pair = words[unit % kQuads] >> (unit / kQuads * 2 * kBits);
    const u32x4 lanes = (pair & kMask) | (pair << (16 - kBits) & kMask << 16);
    vectors[unit * kBits / 16] |= lanes << (unit * kBits % 16);
  }
  for (size_t i = 0; i < 4; ++i) {
    store(target + 16 * i, as<u16x8>(vectors[i]) ^ NBitPanel::flipped(kBits));
  }
}

template <class T, class Read>
Buffer pack_by_block(const NBitFormat& format, Read read) {
  const size_t blocks = format.blocks();
  Buffer packed(uint64_t{format.panels()} * blocks * kPanel * sizeof(T));
  for (size_t column = 0; column < format.panels() * kPanel; ++column) {
    const size_t source = source_column(format, 0, column);
    T* target = packed.data<T>() + column / kPanel * blocks * kPanel + column % kPanel;
#pragma GCC unroll 1
    for (size_t block = 0; block < blocks; ++block) target[block * kPanel] = read(source, block);
  }
  return packed;
}

f32x4 decode_quad(const NBitPanel& panel, size_t bits, size_t row, size_t block, size_t quad) {
  const auto pairs = as<i32x4>(NBitPanel::unit(panel.codes(), bits, row / 2 * kQuads + quad));
  const f32x4 codes = to_float(pairs >> static_cast<int32_t>(row % 2 * 16) & 0xffff);
  return (codes - panel.zero_points(block, quad)) * panel.scales(block, quad);
}

}  // namespace

Buffer pack_nbit_codes(const NBitFormat& format, const std::byte* source) {
  Buffer packed(uint64_t{format.panels()} * format.panel_bytes());
  const auto pack = format.bits == 2   ? pack_words<2>
                    : format.bits == 4 ? pack_words<4>
                                       : pack_words<8>;
  const size_t stride = format.blocks() * (format.block_size / 8 * format.bits);
  const size_t length = format.panel_bytes() / kPanel;
  std::byte* target = packed.data();
  for (size_t panel = 0; panel < format.panels(); ++panel) {
    const std::byte* columns[kPanel];
#pragma GCC unroll 1
    for (size_t i = 0; i < kPanel; ++i)
      columns[i] = source + source_column(format, panel, i) * stride;
    for (size_t offset = 0; offset < length; offset += 4, target += 4 * kPanel) {
      u32x4 words[kQuads];
      for (size_t i = 0; i < kPanel; ++i) words[i / 4][i % 4] = load<uint32_t>(columns[i] + offset);
      pack(words, target);
    }
  }
  return packed;
}

Buffer pack_nbit_reals(const NBitFormat& format, const float* source) {
  const size_t stride = format.blocks();
  return pack_by_block<float>(
      format, [&](size_t column, size_t block) { return source[column * stride + block]; });
}

Buffer pack_nbit_zero_points(const NBitFormat& format, const std::byte* source) {
  const size_t bits = format.bits;
  const size_t stride = (format.blocks() * bits + 7) / 8;
  return pack_by_block<uint8_t>(format, [&](size_t column, size_t block) {
    const auto byte = static_cast<uint8_t>(source[column * stride + block * bits / 8]);
    return static_cast<uint8_t>(byte >> (block * bits % 8) & ((1 << bits) - 1));
  });
}

void decode_nbit_panel(const NBitMatrix& matrix, size_t index, const int32_t* block_of,
                       float* target) {
  const NBitPanel panel(matrix, index);
  const int block_shift = std::countr_zero(matrix.block_size);
  for (size_t row = 0; row < matrix.depth; ++row) {
    const size_t block = block_of ? block_of[row] : row >> block_shift;
#pragma GCC unroll 1
    for (size_t quad = 0; quad < kQuads; ++quad, target += 4) {
      store(target, decode_quad(panel, matrix.bits, row, block, quad));
    }
  }
}

void decode_nbit_column(const NBitMatrix& matrix, size_t column, float* target) {
  const NBitPanel panel(matrix, column / kPanel);
  const int block_shift = std::countr_zero(matrix.block_size);
  const size_t quad = column % kPanel / 4;
  for (size_t row = 0; row < matrix.depth; ++row) {
    target[row] = decode_quad(panel, matrix.bits, row, row >> block_shift, quad)[column % 4];
  }
}

}  // namespace onnxlet

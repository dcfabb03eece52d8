#include "kernels/nbit/nbit_matrix.h"

#include "kernels/gemm/microkernel.h"
#include "kernels/nbit/nbit_panel.h"

namespace onnxlet {
namespace {

using namespace simd;

constexpr size_t kPanel = NBitFormat::kPanel;
constexpr size_t kQuads = NBitPanel::kQuads;

// Copies of the last column fill up the last panel.
size_t source_column(const NBitFormat& format, size_t column) {
  return std::min(column, format.columns - 1);
}

// From `kBits` bytes of each column.
template <size_t kBits>
void pack_step(const std::byte* const* columns, size_t offset, std::byte* target) {
  using Word = std::conditional_t<kBits == 2, uint16_t, uint32_t>;
  constexpr uint32_t kMask = (1 << kBits) - 1;
  constexpr size_t kVectors = sizeof(Word);
  ROLLED for (size_t end = offset + kBits; offset < end; offset += sizeof(Word)) {
    u32x4 words[kQuads];
    for (size_t i = 0; i < kPanel; ++i) words[i / 4][i % 4] = load<Word>(columns[i] + offset);
    u32x4 vectors[kVectors] = {};
    UNROLLED for (size_t unit = 0; unit < kVectors * 16 / kBits; ++unit) {
      const u32x4 pair = words[unit % kQuads] >> (unit / kQuads * 2 * kBits);
      const u32x4 lanes =
          (pair & held_bits(kMask)) | (pair << (16 - kBits) & held_bits(kMask << 16));
      vectors[unit * kBits / 16] |= lanes << (unit * kBits % 16);
    }
    for (const u32x4 vector : vectors) {
      store(target, NBitPanel::flip(as<u16x8>(vector), kBits));
      target += sizeof vector;
    }
  }
}

template <class T, class Read>
Buffer pack_by_block(const NBitFormat& format, Read read) {
  const size_t blocks = format.blocks();
  Buffer packed(uint64_t{format.panels()} * blocks * kPanel * sizeof(T));
  for (size_t column = 0; column < format.panels() * kPanel; ++column) {
    const size_t source = source_column(format, column);
    T* target = packed.data<T>() + column / kPanel * blocks * kPanel + column % kPanel;
    ROLLED for (size_t block = 0; block < blocks; ++block) target[block * kPanel] =
        read(source, block);
  }
  return packed;
}

f32x4 decode_quad(const NBitPanel& panel, const std::byte* step, size_t bits, size_t row,
                  size_t block, size_t quad) {
  const size_t unit = row % NBitPanel::kStepDepth / 2 * kQuads + quad;
  const auto pairs = as<i32x4>(NBitPanel::unit(step, bits, unit));
  const f32x4 codes = to_float(pairs >> static_cast<int32_t>(row % 2 * 16) & 0xffff);
  return (codes - panel.zero_points(block, quad)) * load(panel.scales(block) + 4 * quad);
}

}  // namespace

Buffer pack_nbit_codes(const NBitFormat& format, const std::byte* source, size_t stride) {
  Buffer packed(uint64_t{format.panels()} * kPanel * (format.padded_depth() / 8 * format.bits));
  const auto pack = format.bits == 2   ? pack_step<2>
                    : format.bits == 4 ? pack_step<4>
                                       : pack_step<8>;
  if (stride == 0) stride = format.blocks() * (format.block_size / 8 * format.bits);
  for (size_t panel = 0; panel < format.panels(); ++panel) {
    const std::byte* columns[kPanel];
    ROLLED for (size_t i = 0; i < kPanel; ++i) {
      columns[i] = source + source_column(format, panel * kPanel + i) * stride;
    }
    for (size_t row = 0; row < format.padded_depth(); row += NBitPanel::kStepDepth) {
      pack(columns, row / 8 * format.bits,
           packed.data() + NBitPanel::offset_of(format, panel, row));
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
    const std::byte* step = panel.step(row);
    ROLLED for (size_t quad = 0; quad < kQuads; ++quad, target += 4) {
      store(target, decode_quad(panel, step, matrix.bits, row, block, quad));
    }
  }
}

void decode_nbit_column(const NBitMatrix& matrix, size_t column, float* target) {
  const NBitPanel panel(matrix, column / kPanel);
  const int block_shift = std::countr_zero(matrix.block_size);
  const size_t quad = column % kPanel / 4;
  for (size_t row = 0; row < matrix.depth; ++row) {
    target[row] =
        decode_quad(panel, panel.step(row), matrix.bits, row, row >> block_shift, quad)[column % 4];
  }
}

}  // namespace onnxlet

#include "kernels/int8/integer_epilogue.h"

#include "kernels/int8/integer_microkernel.h"
#include "kernels/simd/integer_simd.h"

namespace onnxlet {
namespace {

using namespace simd;

constexpr size_t kWidth = IntegerWeights::kWidth;

// Whole panels of a strip. The rows that it lacks are written over its last one, before that.
struct Panels {
  const uint32_t* sums;
  size_t column;
  size_t count;
  std::byte* rows[kStripRows];
};

// What the columns of one panel after another do to their sums.
class Columns {
 public:
  ONNXLET_INLINE Columns(const IntegerEpilogue& epilogue, size_t column)
      : offsets_(epilogue.offsets ? epilogue.offsets + column : kNoOffsets),
        scales_(epilogue.scales + column),
        biases_(epilogue.biases ? epilogue.biases + column : kNoBiases),
        offset_step_(epilogue.offsets ? kWidth : 0),
        bias_step_(epilogue.biases ? kWidth : 0) {}

  ONNXLET_INLINE void next() {
    UNROLLED for (size_t i = 0; i < 2; ++i) {
      offsets[i] = load<u32x4>(offsets_ + 4 * i);
      scales[i] = load(scales_ + 4 * i);
      biases[i] = load(biases_ + 4 * i);
    }
    offsets_ += offset_step_;
    scales_ += kWidth;
    biases_ += bias_step_;
  }

  // Of the i-th vector of a tile.
  ONNXLET_INLINE f32x4 sum(const uint32_t* sums, size_t i) const {
    return to_float(as<i32x4>(load<u32x4>(sums + 4 * i) + offsets[i % 2]));
  }

  u32x4 offsets[2];
  f32x4 scales[2];
  f32x4 biases[2];

 private:
  static constexpr int32_t kNoOffsets[kWidth] = {};
  // Adding these keeps the sign of a zero.
  static constexpr float kNoBiases[kWidth] = {-0.0F, -0.0F, -0.0F, -0.0F,
                                              -0.0F, -0.0F, -0.0F, -0.0F};

  const int32_t* offsets_;
  const float* scales_;
  const float* biases_;
  size_t offset_step_;
  size_t bias_step_;
};

void write_sums(const IntegerEpilogue& /*epilogue*/, const Panels& panels) {
  ROLLED for (size_t panel = 0; panel < panels.count; ++panel) {
    ROLLED for (size_t row = kStripRows; row-- > 0;) {
      std::memcpy(panels.rows[row] + panel * 32, panels.sums + panel * kTileSums + row * kWidth,
                  32);
    }
  }
}

void write_reals(const IntegerEpilogue& epilogue, const Panels& where) {
  const Panels panels = where;
  const f32x4 low = splat(epilogue.low);
  const f32x4 high = splat(epilogue.high);
  Columns columns(epilogue, panels.column);
  ROLLED for (size_t panel = 0; panel < panels.count; ++panel) {
    columns.next();
    UNROLLED for (size_t i = 2 * kStripRows; i-- > 0;) {
      // Two roundings, as the Mul and the Add that this stands for have.
      const f32x4 real = columns.sum(panels.sums + panel * kTileSums, i) * columns.scales[i % 2] +
                         columns.biases[i % 2];
      store(panels.rows[i / 2] + panel * 32 + i % 2 * 16, at_most(at_least(real, low), high));
    }
  }
}

void write_bytes(const IntegerEpilogue& epilogue, const Panels& where) {
  const Panels panels = where;
  // Values are narrowed as int8, which saturates. Flipping the top bit then makes uint8.
  const bool is_unsigned = epilogue.type == DType::Uint8;
  const int32_t zero = epilogue.zero - (is_unsigned ? 128 : 0);
  const f32x4 low = splat(epilogue.low);
  const f32x4 rounder = held(kRounder);
  const i32x4 offset = splat(kRounderBits - zero);
  const i8x16 high =
      i8x16{} + static_cast<int8_t>(std::bit_cast<int32_t>(epilogue.high + kRounder) - offset[0]);
  const i8x16 flips = top_bits(is_unsigned);
  Columns columns(epilogue, panels.column);
  ROLLED for (size_t panel = 0; panel < panels.count; ++panel) {
    columns.next();
    UNROLLED for (size_t row = kStripRows; row > 0; row -= 2) {
      i32x4 lanes[4];
      UNROLLED for (size_t i = 0; i < 4; ++i) {
        const f32x4 sum = columns.sum(panels.sums + panel * kTileSums, 2 * row - 4 + i);
        // NaN counts as low.
        const f32x4 real = at_least(low, madd(sum, columns.scales[i % 2], columns.biases[i % 2]));
        lanes[i] = as<i32x4>(real + rounder) - offset;
      }
      const auto halves = as<i64x2>(smaller(narrow(lanes), high) ^ flips);
      store(panels.rows[row - 1] + panel * kWidth, halves[1]);
      store(panels.rows[row - 2] + panel * kWidth, halves[0]);
    }
  }
}

}  // namespace

IntegerEpilogue IntegerEpilogue::from_column(size_t column) const {
  IntegerEpilogue part = *this;
  part.data += column * size_of(type);
  if (scales) part.scales += column;
  if (biases) part.biases += column;
  if (offsets) part.offsets += column;
  return part;
}

void rescale_columns(const float* values, size_t step, float factor, float divisor, float* results,
                     size_t count) {
  ROLLED for (size_t i = 0; i < count; i += 4) {
    const f32x4 y = (step == 0 ? splat(*values) : load(values + i)) * factor / divisor;
    if (count - i < 4) return store_partial(results + i, y, count - i);
    store(results + i, y);
  }
}

void finish_sums(const IntegerEpilogue& epilogue, const uint32_t* sums, size_t row, size_t rows,
                 size_t column, size_t columns) {
  const bool has_bytes = is_in(epilogue.type, kBytes);
  const size_t size = has_bytes ? 1 : 4;
  const auto write = has_bytes                       ? write_bytes
                     : epilogue.type == DType::Int32 ? write_sums
                                                     : write_reals;
  const auto start = [&](size_t i) {
    return epilogue.data + ((row + i) * epilogue.stride + column) * size;
  };
  Panels panels{sums, column, columns / kWidth, {}};
  UNROLLED for (size_t i = 0; i < kStripRows; ++i) panels.rows[i] = start(std::min(i, rows - 1));
  write(epilogue, panels);

  const size_t whole = panels.count * kWidth;
  if (whole == columns) return;
  std::byte last[kStripRows][32];
  write(epilogue,
        {sums + panels.count * kTileSums, column + whole, 1, {last[0], last[1], last[2], last[3]}});
  ROLLED for (size_t i = 0; i < rows; ++i)
      copy_run(last[i], start(i) + whole * size, columns % kWidth * size);
}

}  // namespace onnxlet

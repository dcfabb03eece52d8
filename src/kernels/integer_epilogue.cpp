#include "kernels/integer_epilogue.h"

#include "kernels/integer_microkernel.h"
#include "kernels/integer_simd.h"

namespace onnxlet {
namespace {

using namespace simd;

constexpr size_t kWidth = IntegerWeights::kWidth;

[[gnu::noinline]] void copy_part(const void* source, std::byte* target, size_t bytes) {
  copy_run(static_cast<const std::byte*>(source), target, bytes % 32);
}

// The rows of one panel.
ONNXLET_INLINE void finish_panel(const IntegerEpilogue& epilogue, const uint32_t* sums, size_t rows,
                                 size_t column, std::byte* target, size_t pitch) {
  const uint32_t* end = sums + rows * kWidth;
  if (epilogue.type == DType::Int32) {
    ROLLED for (; sums != end; sums += kWidth, target += pitch) std::memcpy(target, sums, 32);
    return;
  }
  f32x4 scales[2];
  f32x4 biases[2] = {splat(-0.0F), splat(-0.0F)};
  u32x4 offsets[2] = {};
  UNROLLED for (size_t i = 0; i < 2; ++i) {
    scales[i] = load(epilogue.scales + column + 4 * i);
    if (epilogue.biases) biases[i] = load(epilogue.biases + column + 4 * i);
    if (epilogue.offsets) offsets[i] = load<u32x4>(epilogue.offsets + column + 4 * i);
  }
  const f32x4 low = splat(epilogue.low);
  const f32x4 high = splat(epilogue.high);
  const auto real = [&](size_t i) {
    return to_float(as<i32x4>(load<u32x4>(sums + 4 * i) + offsets[i])) * scales[i] + biases[i];
  };
  if (epilogue.type == DType::Float32) {
    ROLLED for (; sums != end; sums += kWidth, target += pitch) {
      UNROLLED for (size_t i = 0; i < 2; ++i)
          store(target + 16 * i, at_most(at_least(real(i), low), high));
    }
    return;
  }
  const u8x16 zero = u8x16{} + static_cast<uint8_t>(epilogue.zero);
  ROLLED for (; sums != end; sums += kWidth, target += pitch) {
    // NaN counts as low. Adding the rounder leaves the integer's low byte in each lane's.
    const auto rounded = [&](size_t i) {
      return as<i32x4>(at_most(at_least(low, real(i)), high) + kRounder) & 0xFF;
    };
    const i16x8 shorts = narrow(rounded(0), rounded(1));
    store(target, as<i64x2>(narrow_unsigned(shorts, shorts) + zero)[0]);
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

void finish_sums(const IntegerEpilogue& given, const uint32_t* sums, size_t row, size_t rows,
                 size_t column, size_t columns) {
  const IntegerEpilogue epilogue = given;
  const size_t size = is_in(epilogue.type, kBytes) ? 1 : 4;
  const size_t pitch = epilogue.stride * size;
  ROLLED for (const size_t end = column + columns; column < end;
              column += kWidth, sums += kTileSums) {
    std::byte* target = epilogue.data + row * pitch + column * size;
    const bool is_whole = end - column >= kWidth;
    std::byte part[kStripRows][32];
    finish_panel(epilogue, sums, rows, column, is_whole ? target : part[0], is_whole ? pitch : 32);
    if (is_whole) continue;
    ROLLED for (size_t i = 0; i < rows; ++i)
        copy_part(part[i], target + i * pitch, (end - column) * size);
  }
}

}  // namespace onnxlet

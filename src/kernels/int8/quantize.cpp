#include "kernels/int8/quantize.h"

#include "kernels/simd/integer_simd.h"
#include "kernels/simd/lanes.h"

namespace onnxlet {
namespace {

using namespace simd;

// A grid's values for one vector after another, with no branch.
class GridCursor {
 public:
  ONNXLET_INLINE explicit GridCursor(const Grid& grid)
      : fixed_{splat(*grid.scales), splat(*grid.zeros)},
        scales_(grid.varies ? grid.scales : reinterpret_cast<const float*>(fixed_)),
        zeros_(grid.varies ? grid.zeros : reinterpret_cast<const float*>(fixed_ + 1)),
        step_(grid.varies ? 4 : 0) {}

  ONNXLET_INLINE f32x4 scale() const { return load(scales_); }
  ONNXLET_INLINE f32x4 zero() const { return load(zeros_); }
  ONNXLET_INLINE void advance() {
    scales_ += step_;
    zeros_ += step_;
  }

 private:
  f32x4 fixed_[2];
  const float* scales_;
  const float* zeros_;
  size_t step_;
};

// Gives round(x) + kRounderBits. What is out of the range of 17 bits stays so, and NaN counts as
// low.
struct BiasedRound {
  ONNXLET_INLINE f32x4 operator()(f32x4 x) const { return at_least(low, x) + rounder; }

  f32x4 low = held(-0x1p17F);
  f32x4 rounder = held(kRounder);
};

// What four bytes stand for. `flip` makes them unsigned, and `zero` is for that form.
ONNXLET_INLINE f32x4 real_values(const std::byte* source, i32x4 flip, i32x4 zero, f32x4 scale) {
  return to_float((load_widened<uint8_t>(source) ^ flip) - zero) * scale;
}

}  // namespace

void quantize(const float* x, size_t count, const Grid& grid, DType type, void* y) {
  const size_t width = size_of(type);
  // Unsigned values are narrowed as signed ones, and then get their top bit flipped.
  const int32_t middle = is_in(type, kSigned) ? 0 : width == 1 ? 0x80 : 0x8000;
  const i32x4 offset = splat(kRounderBits + middle);
  const i16x8 flip = i16x8{} + static_cast<int16_t>(width == 1 ? middle * 0x101 : middle);
  const BiasedRound biased_round;
  GridCursor cursor(grid);
  const auto next = [&] {
    const f32x4 rounded = biased_round(load(x) / cursor.scale()) + cursor.zero();
    x += 4;
    cursor.advance();
    return as<i32x4>(rounded) - offset;
  };
  auto* target = static_cast<std::byte*>(y);
  const size_t bytes = count * width;
  ROLLED for (size_t done = 0; done < bytes; done += 16) {
    const i32x4 first = next();
    i16x8 packed = narrow(first, next());
    if (width == 1) {
      const i32x4 third = next();
      packed = as<i16x8>(narrow(packed, narrow(third, next())));
    }
    store_within(target + done, bytes - done, packed ^ flip);
  }
}

void dequantize_in_place(float* x, size_t count, const Grid& grid) {
  GridCursor cursor(grid);
  const size_t whole = count / 4 * 4;
  ROLLED for (size_t i = 0; i < whole; i += 4, cursor.advance()) {
    store(x + i, (load(x + i) - cursor.zero()) * cursor.scale());
  }
  store_partial(x + whole, (load(x + whole) - cursor.zero()) * cursor.scale(), count - whole);
}

void dequantize_bytes(const std::byte* x, size_t count, DType type, ByteGrid grid, float* y) {
  const int32_t shift = type == DType::Int8 ? 128 : 0;
  const i32x4 flip = splat(shift);
  const i32x4 zero = splat(grid.zero + shift);
  const f32x4 scale = splat(grid.scale);
  const size_t whole = count / 4 * 4;
  ROLLED for (size_t i = 0; i < whole; i += 4) store(y + i, real_values(x + i, flip, zero, scale));
  store_partial(y + whole, real_values(x + whole, flip, zero, scale), count - whole);
}

ValueRange range_of(const float* x, size_t count) {
  f32x4 lows[4] = {};
  f32x4 highs[4] = {};
  const size_t whole = count / 16 * 16;
  ROLLED for (size_t i = 0; i < whole; i += 16) {
    for (size_t v = 0; v < 4; ++v) {
      lows[v] = at_most(lows[v], load(x + i + 4 * v));
      highs[v] = at_least(highs[v], load(x + i + 4 * v));
    }
  }
  const f32x4 low = at_most(at_most(lows[0], lows[1]), at_most(lows[2], lows[3]));
  const f32x4 high = at_least(at_least(highs[0], highs[1]), at_least(highs[2], highs[3]));
  ValueRange range{std::min({low[0], low[1], low[2], low[3]}),
                   std::max({high[0], high[1], high[2], high[3]})};
  ROLLED for (size_t i = whole; i < count; ++i) {
    range = {std::min(range.low, x[i]), std::max(range.high, x[i])};
  }
  return range;
}

ByteGrid grid_over(ValueRange range) {
  // The specification divides by zero where all elements are 0. Any scale is right for those.
  const float scale = range.high == range.low ? 1 : (range.high - range.low) / 255;
  const float zero = std::nearbyint(std::min(std::max(0.0F, -range.low / scale), 255.0F));
  return {scale, static_cast<int32_t>(zero)};
}

void add_bytes(const ByteSum& sum, const std::byte* a, const std::byte* b, std::byte* y,
               size_t count) {
  const int32_t shift = sum.type == DType::Int8 ? 128 : 0;
  const i32x4 flip = splat(shift);
  const i32x4 a_zero = splat(sum.a.zero + shift);
  const i32x4 b_zero = splat(sum.b.zero + shift);
  const i32x4 offset = splat(kRounderBits + 128 - shift - sum.y.zero);
  const f32x4 a_scale = splat(sum.a.scale);
  const f32x4 b_scale = splat(sum.b.scale);
  const f32x4 y_scale = splat(sum.y.scale);
  const BiasedRound biased_round;
  ROLLED for (size_t i = 0; i < count; i += 16) {
    i32x4 lanes[4];
    for (size_t v = 0; v < 4; ++v) {
      const f32x4 real = real_values(a + i + 4 * v, flip, a_zero, a_scale) +
                         real_values(b + i + 4 * v, flip, b_zero, b_scale);
      lanes[v] = as<i32x4>(biased_round(real / y_scale)) - offset;
    }
    store_within(y + i, count - i, narrow(lanes) ^ top_bits(shift == 0));
  }
}

void look_up(const std::byte* table, const std::byte* x, std::byte* y, size_t count) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i) y[i] = table[static_cast<size_t>(x[i])];
}

}  // namespace onnxlet

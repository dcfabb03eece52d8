#include "kernels/nbit_microkernel.h"

#include "kernels/integer_simd.h"
#include "kernels/nbit_panel.h"

namespace onnxlet {
namespace {

using namespace simd;

constexpr size_t kQuads = NBitPanel::kQuads;
constexpr size_t kRows = kNBitTileRows;

// Every group is a whole number of steps.
constexpr size_t kStepPairs = 4;

ONNXLET_INLINE i16x8 broadcast_pair(const int32_t* pair) { return as<i16x8>(splat(*pair)); }

// Lane i is a[2i] b[2i] + a[2i + 1] b[2i + 1], for a `b` below 128.
ONNXLET_INLINE u16x8 dot_byte_pairs(i8x16 a, i8x16 b) {
#ifdef __wasm_relaxed_simd__
  return as<u16x8>(wasm_i16x8_relaxed_dot_i8x16_i7x16(as<v128_t>(a), as<v128_t>(b)));
#else
  u16x8 sums{};
  for (int i = 0; i < 16; ++i) sums[i / 2] += a[i] * b[i];
  return sums;
#endif
}

// The bits of the largest magnitude. As integers, those of NaN and infinity are the greatest.
ONNXLET_INLINE int32_t largest_bits(const float* x, size_t count) {
  i32x4 largest{};
#pragma GCC unroll 1
  for (size_t i = 0; i < count; i += 4) {
    largest = __builtin_elementwise_max(largest, as<i32x4>(abs(load(x + i))));
  }
  return __builtin_reduce_max(largest);
}

bool round_group(const float* x, size_t count, Precision precision, int32_t* pairs,
                 RoundedGroup& group) {
  const float limit = precision == Precision::Int8 ? INT8_MAX : INT16_MAX;
  // The floor keeps the factor finite.
  const float largest = std::max(std::bit_cast<float>(largest_bits(x, count)), 0x1p-110F);
  if (!std::isfinite(largest)) return false;
  const f32x4 factor = splat(limit / largest);
  i32x4 sum{};
#pragma GCC unroll 1
  for (size_t i = 0; i < count; i += 8) {
    const i32x4 low = as<i32x4>(load(x + i) * factor + kRounder) - kRounderBits;
    const i32x4 high = as<i32x4>(load(x + i + 4) * factor + kRounder) - kRounderBits;
    sum += low + high;
    auto bytes = as<i8x16>(narrow(low, high));
    if (precision == Precision::Int8) {
      bytes = __builtin_shufflevector(bytes, bytes, 0, 2, 0, 2, 4, 6, 4, 6, 8, 10, 8, 10, 12, 14,
                                      12, 14);
    }
    store(pairs + i / 2, bytes);
  }
  group = {largest / limit, sum_lanes(to_float(sum))};
  return true;
}

// Adds the products of a step's pairs to each quad's sums. 4-bit codes are not masked out of their
// lanes: each is multiplied together with those above it, which `separate` takes out again.
template <size_t kBits>
ONNXLET_INLINE void add_step(const int32_t* pairs, const std::byte* codes, u32x4 (&dots)[kQuads]) {
#pragma GCC unroll 16
  for (size_t unit = 0; unit < kStepPairs * kQuads; ++unit) {
    const size_t pair = unit / kQuads;
    const size_t quad = unit % kQuads;
    const i16x8 weights = kBits == 4
                              ? load<i16x8>(codes + 16 * pair) >> static_cast<int16_t>(4 * quad)
                              : NBitPanel::unit(codes, kBits, unit);
    dots[quad] += dot_pairs(weights, broadcast_pair(pairs + pair));
  }
}

// The sums may have wrapped, but their differences are exact.
ONNXLET_INLINE void separate(u32x4 (&dots)[kQuads]) {
  for (size_t quad = 0; quad + 1 < kQuads; ++quad) dots[quad] -= dots[quad + 1] << 4;
}

template <size_t kBits>
void multiply_row(RoundedRow a, const NBitMatrix& b, size_t index, PanelSums& sums) {
  const NBitPanel panel(b, index);
  const std::byte* codes = panel.codes();
  const int32_t* pairs = a.pairs;
  const size_t groups = b.groups();
  const size_t group_pairs = b.group_size() / 2;
  f32x4 totals[kQuads] = {};
  for (size_t group = 0; group < groups; ++group) {
    u32x4 dots[kQuads] = {};
    const int32_t* end = pairs + group_pairs;
#pragma GCC unroll 1
    do {
      add_step<kBits>(pairs, codes, dots);
      codes += kStepPairs * kQuads * kBits;
      pairs += kStepPairs;
    } while (pairs != end);
    if (kBits == 4) separate(dots);

    const size_t block = panel.block_of(group);
    const f32x4 scale = splat(a.groups[group].scale);
    const f32x4 sum = splat(a.groups[group].sum);
    f32x4 products[kQuads];
    for (size_t quad = 0; quad < kQuads; ++quad) products[quad] = to_float(as<i32x4>(dots[quad]));
    const f32x4 centering = sum * static_cast<float>(1 << (kBits - 1));
    if (panel.has_zero_points()) {
      if (kBits == 4) products[kQuads - 1] += centering;
      for (size_t quad = 0; quad < kQuads; ++quad)
        products[quad] -= sum * panel.zero_points(block, quad);
    } else {
      // The last of four 4-bit codes is stored centered.
      for (size_t quad = 0; quad < kQuads - (kBits == 4); ++quad) products[quad] -= centering;
    }
    for (size_t quad = 0; quad < kQuads; ++quad) {
      totals[quad] = madd(products[quad], panel.scales(block, quad) * scale, totals[quad]);
    }
  }
  for (size_t quad = 0; quad < kQuads; ++quad) store(sums.columns + 4 * quad, totals[quad]);
}

// Int16 takes the two halves of a panel one after the other, each with two vectors of centered
// codes for a pair of depths. For Int8, two vectors hold the whole panel's codes.
template <size_t kBits>
void unpack(const std::byte* codes, size_t pairs, Precision precision, std::byte* target) {
  constexpr int16_t kCenter = 1 << (kBits - 1);
  std::byte* second_half = target + 32 * pairs;
#pragma GCC unroll 1
  for (size_t pair = 0; pair < pairs; pair += 2, codes += 2 * kQuads * kBits) {
    for (size_t i = 0; i < 2; ++i, target += 32, second_half += 32) {
      i16x8 units[kQuads];
      for (size_t quad = 0; quad < kQuads; ++quad)
        units[quad] = NBitPanel::unit(codes, kBits, i * kQuads + quad);
      for (size_t j = 0; j < 2; ++j) {
        if (kRelaxed && kBits < 8 && precision == Precision::Int8) {
          store(target + 16 * j, narrow(units[2 * j], units[2 * j + 1]));
        } else {
          store(target + 16 * j, units[j] - kCenter);
          store(second_half + 16 * j, units[2 + j] - kCenter);
        }
      }
    }
  }
}

ONNXLET_INLINE void accumulate(PanelSums& sums, size_t quad, f32x4 a, f32x4 b) {
  float* place = sums.columns + 4 * quad;
  store(place, madd(a, b, load(place)));
}

// Tiles take every zero point for the center. This starts their sums with what that leaves out.
void start_sums(RoundedRow a, const NBitMatrix& b, const NBitPanel& panel, PanelSums* sums) {
  const size_t groups = b.groups();
  const size_t uncentered_groups = panel.has_zero_points() ? groups : 0;
  const f32x4 center = splat(static_cast<float>(b.center()));
#pragma GCC unroll 1
  for (size_t quad = 0; quad < kQuads; ++quad) {
    f32x4 totals[kRows] = {};
    for (size_t group = 0; group < uncentered_groups; ++group) {
      const size_t block = panel.block_of(group);
      const f32x4 offset = (center - panel.zero_points(block, quad)) * panel.scales(block, quad);
      for (size_t row = 0; row < kRows; ++row) {
        const RoundedGroup& rounded = a.groups[row * groups + group];
        totals[row] = madd(offset, splat(rounded.scale * rounded.sum), totals[row]);
      }
    }
    for (size_t row = 0; row < kRows; ++row) store(sums[row].columns + 4 * quad, totals[row]);
  }
}

// Four rows times two vectors of unpacked codes, which start at a quad.
template <Precision kPrecision>
[[gnu::noinline]] void add_tile(RoundedRow a, const NBitMatrix& b, const NBitPanel& shared_panel,
                                size_t quad, const std::byte* unpacked, PanelSums* sums) {
  constexpr bool kHasBytes = kPrecision == Precision::Int8;
  using Dots = std::conditional_t<kHasBytes, u16x8, u32x4>;
  const NBitPanel panel = shared_panel;
  const size_t groups = b.groups();
  const size_t group_pairs = b.group_size() / 2;
  const size_t stride = groups * group_pairs;
  const int32_t center = b.center();
  const int32_t* pairs = a.pairs;
  for (size_t group = 0; group < groups; ++group) {
    Dots dots[kRows][2] = {};
    const int32_t* end = pairs + group_pairs;
#pragma GCC unroll 1
    do {
      for (size_t row = 0; row < kRows; ++row) {
        const i16x8 pair = broadcast_pair(pairs + row * stride);
        for (size_t i = 0; i < 2; ++i) {
          if constexpr (kHasBytes) {
            dots[row][i] += dot_byte_pairs(as<i8x16>(pair), load<i8x16>(unpacked + 16 * i));
          } else {
            dots[row][i] += dot_pairs(pair, load<i16x8>(unpacked + 16 * i));
          }
        }
      }
      unpacked += 32;
    } while (++pairs != end);

    const size_t block = panel.block_of(group);
#pragma GCC unroll 4
    for (size_t row = 0; row < kRows; ++row) {
      const RoundedGroup rounded = a.groups[row * groups + group];
      const auto add = [&](size_t at, i32x4 products) {
        accumulate(sums[row], at, to_float(products), panel.scales(block, at) * rounded.scale);
      };
      for (size_t i = 0; i < 2; ++i) {
        if constexpr (kHasBytes) {
          // 32 products of a byte and a centered code fit 16 bits, though the sum has wrapped.
          const auto centering = static_cast<uint16_t>(static_cast<int32_t>(rounded.sum) * center);
          const auto x = as<i16x8>(dots[row][i] - centering);
          add(2 * i, __builtin_convertvector(__builtin_shufflevector(x, x, 0, 1, 2, 3), i32x4));
          add(2 * i + 1, __builtin_convertvector(__builtin_shufflevector(x, x, 4, 5, 6, 7), i32x4));
        } else {
          add(quad + i, as<i32x4>(dots[row][i]));
        }
      }
    }
  }
}

}  // namespace

bool round_row(const float* row, const NBitFormat& format, Precision precision, RoundedRow target) {
  const size_t size = format.group_size();
  float last[32];
  for (size_t i = 0; i < format.depth; i += size) {
    const float* x = row + i;
    if (format.depth - i < size) {
      std::memset(last, 0, sizeof last);
      std::memcpy(last, x, (format.depth - i) * sizeof(float));
      x = last;
    }
    if (!round_group(x, size, precision, target.pairs + i / 2, *target.groups++)) return false;
  }
  return true;
}

void store_sums(const PanelSums& sums, const float* bias, float* target, size_t width) {
  if (width == NBitFormat::kPanel) {
    for (size_t i = 0; i < NBitFormat::kPanel; i += 4) {
      store(target + i, bias ? load(sums.columns + i) + load(bias + i) : load(sums.columns + i));
    }
    return;
  }
#pragma GCC unroll 1
  for (size_t i = 0; i < width; ++i) target[i] = sums.columns[i] + (bias ? bias[i] : 0);
}

RowKernel row_kernel(size_t bits) {
  return bits == 2 ? multiply_row<2> : bits == 4 ? multiply_row<4> : multiply_row<8>;
}

bool takes_int8(const NBitFormat& format) { return kRelaxed && format.bits < 8; }

void unpack_panel(const NBitMatrix& b, size_t panel, Precision precision, std::byte* target) {
  const auto run = b.bits == 2 ? unpack<2> : b.bits == 4 ? unpack<4> : unpack<8>;
  run(NBitPanel(b, panel).codes(), b.padded_depth() / 2, precision, target);
}

void multiply_tile(RoundedRow a, const NBitMatrix& b, size_t index, Precision precision,
                   const std::byte* unpacked, PanelSums (&sums)[kNBitTileRows]) {
  const NBitPanel panel(b, index);
  start_sums(a, b, panel, sums);
  if (kRelaxed && precision == Precision::Int8) {
    add_tile<Precision::Int8>(a, b, panel, 0, unpacked, sums);
  } else {
    add_tile<Precision::Int16>(a, b, panel, 0, unpacked, sums);
    add_tile<Precision::Int16>(a, b, panel, 2, unpacked + 16 * b.padded_depth(), sums);
  }
}

}  // namespace onnxlet

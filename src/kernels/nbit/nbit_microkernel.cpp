#include "kernels/nbit/nbit_microkernel.h"

#include "kernels/gemm/microkernel.h"
#include "kernels/nbit/nbit_panel.h"
#include "kernels/simd/integer_simd.h"

namespace onnxlet {
namespace {

using namespace simd;

constexpr size_t kQuads = NBitPanel::kQuads;
constexpr size_t kRows = kNBitTileRows;
constexpr size_t kStepPairs = NBitPanel::kStepPairs;
// Those of the smallest group.
constexpr size_t kUnrolledPairs = 8;

// Volatile loads stay in their order, which is the one that needs the fewest registers.
ONNXLET_INLINE i16x8 broadcast_pair(const volatile int32_t* pair) {
  return as<i16x8>(splat(*pair));
}
ONNXLET_INLINE i16x8 load_in_order(const std::byte* aligned) {
  return *reinterpret_cast<const volatile i16x8*>(aligned);
}

// The bits of the largest magnitude. As integers, those of NaN and infinity are the greatest.
ONNXLET_INLINE int32_t largest_bits(const float* x, size_t count) {
  i32x4 largest{};
  ROLLED for (size_t i = 0; i < count; i += 4) {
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
  ROLLED for (size_t i = 0; i < count; i += 8) {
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
  UNROLLED for (size_t unit = 0; unit < kStepPairs * kQuads; ++unit) {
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
  const std::byte* first_step = panel.step(0);
  const size_t plane_bytes = NBitPanel::plane_bytes(b);
  const int32_t* pairs = a.pairs;
  const size_t groups = b.groups();
  const size_t group_pairs = b.group_size() / 2;
  f32x4 totals[kQuads] = {};
  for (size_t group = 0; group < groups; ++group, first_step += NBitPanel::step_bytes(kBits)) {
    u32x4 dots[kQuads] = {};
    const std::byte* step = first_step;
    const int32_t* end = pairs + group_pairs;
    ROLLED do {
      pin(pairs, step);
      add_step<kBits>(pairs, step, dots);
      step += plane_bytes;
      pairs += kStepPairs;
    }
    while (pairs != end);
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
    const float* scales = panel.scales(block);
    pin(scales);
    for (size_t quad = 0; quad < kQuads; ++quad) {
      totals[quad] = madd(products[quad], load(scales + 4 * quad) * scale, totals[quad]);
    }
  }
  for (size_t quad = 0; quad < kQuads; ++quad) store(sums.columns + 4 * quad, totals[quad]);
}

// Int16 takes the two halves of a panel one after the other, each with two vectors of
// codes, less their zero points, for a pair of depths. For Int8, two vectors hold the whole panel's
// codes.
template <size_t kBits>
void unpack_step(const std::byte* step, const i16x8 (&zero_points)[kQuads], Precision precision,
                 std::byte* target, std::byte* second_half) {
  ROLLED for (size_t pair = 0; pair < kStepPairs; pair += 2, step += 2 * kQuads * kBits) {
    pin(step, target, second_half);
    i16x8 units[2 * kQuads];
    UNROLLED for (size_t i = 0; i < 2 * kQuads; ++i) units[i] = NBitPanel::unit(step, kBits, i);
    if (kHasByteDot && kBits < 8 && precision == Precision::Int8) {
      for (size_t i = 0; i < 4; ++i) store(target + 16 * i, narrow(units[2 * i], units[2 * i + 1]));
    } else {
      for (size_t i = 0; i < 4; ++i) {
        store(target + 16 * i, units[i / 2 * kQuads + i % 2] - zero_points[i % 2]);
        store(second_half + 16 * i, units[i / 2 * kQuads + i % 2 + 2] - zero_points[i % 2 + 2]);
      }
    }
    target += 64;
    second_half += 64;
  }
}

ONNXLET_INLINE void accumulate(float* sums, i32x4 dots, f32x4 scales) {
  store(sums, madd(to_float(dots), scales, load(sums)));
}

// Tiles take real zero points, and with Int8 all, for the center. This starts their sums with what
// that leaves out.
void start_sums(RoundedRow a, const NBitMatrix& b, const NBitPanel& panel, Precision precision,
                PanelSums* sums) {
  const size_t groups = b.groups();
  const bool needs_offsets =
      b.real_zero_points || (b.whole_zero_points && precision == Precision::Int8);
  const size_t uncentered_groups = needs_offsets ? groups : 0;
  const f32x4 center = splat(static_cast<float>(b.center()));
  ROLLED for (size_t quad = 0; quad < kQuads; ++quad) {
    f32x4 totals[kRows] = {};
    for (size_t group = 0; group < uncentered_groups; ++group) {
      const size_t block = panel.block_of(group);
      const f32x4 offset =
          (center - panel.zero_points(block, quad)) * load(panel.scales(block) + 4 * quad);
      for (size_t row = 0; row < kRows; ++row) {
        const RoundedGroup& rounded = a.groups[row * groups + group];
        totals[row] = madd(offset, splat(rounded.scale * rounded.sum), totals[row]);
      }
    }
    for (size_t row = 0; row < kRows; ++row) store(sums[row].columns + 4 * quad, totals[row]);
  }
}

template <Precision kPrecision>
using TileDots = std::conditional_t<kPrecision == Precision::Int8, u16x8, u32x4>[kRows][2];

template <Precision kPrecision>
ONNXLET_INLINE void add_pair(const int32_t* const (&rows)[kRows], size_t pair,
                             const std::byte* unpacked, TileDots<kPrecision>& dots) {
  const i16x8 codes[] = {load_in_order(unpacked + 32 * pair),
                         load_in_order(unpacked + 32 * pair + 16)};
  UNROLLED for (size_t row = 0; row < kRows; ++row) {
    const i16x8 x = broadcast_pair(rows[row] + pair);
    for (size_t i = 0; i < 2; ++i) {
      if constexpr (kPrecision == Precision::Int16) {
        dots[row][i] += dot_pairs(x, codes[i]);
      } else {
        dots[row][i] += as<u16x8>(dot_pairs(as<i8x16>(x), as<i8x16>(codes[i])));
      }
    }
  }
}

// Four rows times two vectors of unpacked codes, which start at a column of the panel.
template <Precision kPrecision>
[[gnu::noinline]] void add_tile(RoundedRow a, const NBitMatrix& b, const NBitPanel& shared_panel,
                                size_t column, const std::byte* unpacked, PanelSums* sums) {
  const NBitPanel panel = shared_panel;
  const size_t groups = b.groups();
  const size_t group_pairs = b.group_size() / 2;
  const int32_t center = b.center();
  const int32_t* rows[kRows];
  for (size_t row = 0; row < kRows; ++row) rows[row] = a.pairs + row * groups * group_pairs;
  float* totals = sums->columns + column;
  for (size_t group = 0; group < groups; ++group) {
    TileDots<kPrecision> dots = {};
    size_t left = group_pairs;
    ROLLED while (left != 0) {
      pin(unpacked, rows[0], rows[1], rows[2], rows[3]);
      UNROLLED for (size_t pair = 0; pair < kUnrolledPairs; ++pair) {
        add_pair<kPrecision>(rows, pair, unpacked, dots);
        // A test after every pair keeps the compiler from gathering all loads at the top.
        pin(--left);
        if (left == 0) break;
      }
      unpacked += 32 * kUnrolledPairs;
      for (const int32_t*& row : rows) row += kUnrolledPairs;
    }

    const float* scales = panel.scales(panel.block_of(group)) + column;
    pin(scales, totals);
    UNROLLED for (size_t row = 0; row < kRows; ++row) {
      const RoundedGroup rounded = a.groups[row * groups + group];
      const auto add = [&](size_t at, i32x4 products) {
        accumulate(totals + row * NBitFormat::kPanel + at, products,
                   load(scales + at) * rounded.scale);
      };
      for (size_t i = 0; i < 2; ++i) {
        if constexpr (kPrecision == Precision::Int8) {
          // 32 products of a byte and a centered code fit 16 bits, though the sum has wrapped.
          const auto centering = static_cast<uint16_t>(static_cast<int32_t>(rounded.sum) * center);
          const auto x = as<i16x8>(dots[row][i] - centering);
          add(8 * i, __builtin_convertvector(__builtin_shufflevector(x, x, 0, 1, 2, 3), i32x4));
          add(8 * i + 4, __builtin_convertvector(__builtin_shufflevector(x, x, 4, 5, 6, 7), i32x4));
        } else {
          add(4 * i, as<i32x4>(dots[row][i]));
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
  ROLLED for (size_t i = 0; i < width; ++i) target[i] = sums.columns[i] + (bias ? bias[i] : 0);
}

RowKernel row_kernel(size_t bits) {
  return bits == 2 ? multiply_row<2> : bits == 4 ? multiply_row<4> : multiply_row<8>;
}

bool takes_int8(const NBitFormat& format) { return kHasByteDot && format.bits < 8; }

void unpack_panel(const NBitMatrix& b, size_t index, Precision precision, std::byte* target) {
  const auto unpack = b.bits == 2 ? unpack_step<2> : b.bits == 4 ? unpack_step<4> : unpack_step<8>;
  const NBitPanel panel(b, index);
  const size_t depth = b.padded_depth();
  const size_t plane_bytes = NBitPanel::plane_bytes(b);
  for (size_t group = 0, row = 0; row < depth; ++group) {
    i16x8 zero_points[kQuads];
    for (size_t quad = 0; quad < kQuads; ++quad) {
      const i32x4 lanes = b.whole_zero_points ? panel.whole_zero_points(panel.block_of(group), quad)
                                              : splat(b.center());
      zero_points[quad] = as<i16x8>(lanes | lanes << 16);
    }
    const std::byte* step = panel.step(row);
    for (const size_t end = row + b.group_size(); row < end; row += NBitPanel::kStepDepth) {
      unpack(step, zero_points, precision, target + 16 * row, target + 16 * (depth + row));
      step += plane_bytes;
    }
  }
}

void multiply_tile(RoundedRow a, const NBitMatrix& b, size_t index, Precision precision,
                   const std::byte* unpacked, PanelSums (&sums)[kNBitTileRows]) {
  const NBitPanel panel(b, index);
  start_sums(a, b, panel, precision, sums);
  if (kHasByteDot && precision == Precision::Int8) {
    add_tile<Precision::Int8>(a, b, panel, 0, unpacked, sums);
  } else {
    add_tile<Precision::Int16>(a, b, panel, 0, unpacked, sums);
    add_tile<Precision::Int16>(a, b, panel, 8, unpacked + 16 * b.padded_depth(), sums);
  }
}

}  // namespace onnxlet

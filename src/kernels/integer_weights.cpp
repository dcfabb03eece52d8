#include "kernels/integer_weights.h"

#include "kernels/integer_microkernel.h"
#include "kernels/integer_simd.h"

namespace onnxlet {
namespace {

using namespace simd;
using Head = IntegerWeights::Head;
using Spill = IntegerWeights::Spill;

constexpr size_t kWidth = IntegerWeights::kWidth;

// uint8 values are stored as int8 ones, 128 lower.
void pack_panel(const WeightSource& source, const IntegerWeights& weights, size_t panel) {
  const std::byte flip{source.type == DType::Uint8 ? uint8_t{0x80} : uint8_t{0}};
  const size_t first = panel * kWidth;
  const size_t width = std::min(kWidth, source.columns - first);
  Head& head = weights.head(panel) = {};
  i8x16 zeros{};
  ROLLED for (size_t i = 0; i < 2 * width; ++i) {
    const std::byte zero =
        source.zeros ? source.zeros[(first + i / 2) * source.zero_stride] : std::byte{};
    head.zeros[i] = zeros[i] = static_cast<int8_t>(zero ^ flip);
  }
  auto* target = reinterpret_cast<std::byte*>(&head + 1);
  const std::byte* data = source.data + first * source.column_stride;
  const size_t row_stride = source.channel_stride;
  const size_t column_stride = source.column_stride;
  const bool has_dense_rows = width == kWidth && column_stride == 1 && source.taps == 1;
  const size_t whole = has_dense_rows ? source.channels / 2 * 2 : 0;
  const i8x16 flips = top_bits(source.type == DType::Uint8);
  ROLLED for (size_t k = 0; k < whole; k += 2) {
    const auto upper = load<i8x16>(data + k * row_stride);
    const auto lower = load<i8x16>(data + (k + 1) * row_stride);
    store(target + k * kWidth, flips ^ __builtin_shufflevector(upper, lower, 0, 16, 1, 17, 2, 18, 3,
                                                               19, 4, 20, 5, 21, 6, 22, 7, 23));
  }
  ROLLED for (size_t i = whole * kWidth; i < weights.panel_size(); i += 16)
      store(target + i, zeros);
  ROLLED for (size_t tap = 0; tap < source.taps; ++tap) {
    const size_t start = tap / source.taps_per_run * weights.run_length +
                         tap % source.taps_per_run * source.channels;
    ROLLED for (size_t channel = whole, end = source.channels; channel < end; ++channel) {
      const size_t k = start + channel;
      std::byte* row = target + k / 2 * 2 * kWidth + k % 2;
      const std::byte* values = data + channel * row_stride + tap;
      ROLLED for (size_t i = 0; i < width; ++i) row[2 * i] = values[i * column_stride] ^ flip;
    }
  }
}

// Four rows of a panel in the layout of Pairs, widened.
struct Quad {
  // Whether a dot product of bytes is exact, if two neighbours may add up to `most`.
  ONNXLET_INLINE bool fits(int32_t most) const {
    i32x4 beyond{};
    for (const i16x8 pairs : values) {
      const auto sums = as<i32x4>(dot_pairs(pairs, i16x8{} + 1));
      beyond |= as<i32x4>((pairs + 128) >> 8) | (sums > most) | (sums < -most);
    }
    const auto halves = as<i64x2>(beyond);
    return (halves[0] | halves[1]) == 0;
  }

  // Takes away a part that fits, in the layout of Quads. Returns whether something is left.
  ONNXLET_INLINE bool take(int32_t most, void* target) {
    const bool is_last = fits(most);
    const i8x16 bound = i8x16{} + static_cast<int8_t>(is_last ? 127 : 63);
    i16x8 parts[2];
    for (size_t i = 0; i < 2; ++i) {
      const i8x16 part = clamp_bytes(narrow(values[2 * i], values[2 * i + 1]), ~bound, bound);
      values[2 * i] -= widen_low(part);
      values[2 * i + 1] -= widen_high(part);
      parts[i] = as<i16x8>(part);
    }
    store(target, interleave_low(parts[0], parts[1]));
    store(static_cast<std::byte*>(target) + 16, interleave_high(parts[0], parts[1]));
    return !is_last;
  }

  i16x8 values[4];
};

// Returns the number of spills. Without a place for them, it changes nothing.
[[gnu::noinline]] size_t split_into_quads(const IntegerWeights& weights, Spill* spills) {
  const int32_t most = byte_dot().is_exact ? 256 : 128;
  uint32_t count = 0;
  Spill unused;
  ROLLED for (size_t panel = 0; panel < weights.panel_count(); ++panel) {
    Head& head = weights.head(panel);
    auto* rows = reinterpret_cast<std::byte*>(&head + 1);
    const uint32_t first_spill = count;
    u32x4 totals[2] = {};
    ROLLED for (uint32_t run = 0; run < weights.runs; ++run) {
      ROLLED for (uint32_t k = 0; k < weights.run_length; k += 4, rows += 4 * kWidth) {
        Quad quad;
        for (size_t i = 0; i < 4; ++i) {
          quad.values[i] = load_shorts(rows + 8 * i) - load<i16x8>(head.zeros + i % 2 * 8);
          totals[i % 2] += dot_pairs(quad.values[i], i16x8{} + 1);
        }
        for (void* target = spills ? rows : static_cast<void*>(&unused); quad.take(most, target);
             ++count) {
          Spill& spill = spills ? spills[count] : unused;
          spill.run = run;
          spill.position = k;
          target = spill.weights;
        }
      }
    }
    if (!spills) continue;
    store(head.totals, totals[0]);
    store(head.totals + 4, totals[1]);
    head.first_spill = first_spill;
    head.end_spill = count;
  }
  return count;
}

}  // namespace

IntegerWeights::IntegerWeights(const WeightSource& source, BufferPool* pool)
    : columns(source.columns),
      channels(source.channels),
      taps_per_run(source.taps_per_run),
      runs(source.taps / taps_per_run),
      run_length(std::max<size_t>((taps_per_run * channels + 3) / 4 * 4, 4)) {
  const uint64_t bytes = panel_count() * (sizeof(Head) + uint64_t{runs} * run_length * kWidth);
  panels = pool ? pool->take(bytes) : Buffer(bytes);
  ROLLED for (size_t panel = 0; panel < panel_count(); ++panel) pack_panel(source, *this, panel);
}

void IntegerWeights::try_quads() {
  if (!kHasByteDot || form != Form::Pairs) return;
  // Where the dot product saturates, it is about a third quicker than that of 16-bit values.
  const size_t count = split_into_quads(*this, nullptr);
  if (count > panel_count() * runs * run_length / 4 / 4) return;
  spills = Buffer(uint64_t{count} * sizeof(Spill));
  split_into_quads(*this, spills.data<Spill>());
  form = Form::Quads;
}

void IntegerWeights::widen(size_t panel, int16_t* target) const {
  const Head& start = head(panel);
  const i16x8 zeros[2] = {load<i16x8>(start.zeros), load<i16x8>(start.zeros + 8)};
  const auto* source = reinterpret_cast<const std::byte*>(&start + 1);
  ROLLED for (const std::byte* end = source + panel_size(); source != end;
              source += 32, target += 32) {
    for (size_t i = 0; i < 4; ++i)
      store(target + 8 * i, load_shorts(source + 8 * i) - zeros[i % 2]);
  }
}

}  // namespace onnxlet

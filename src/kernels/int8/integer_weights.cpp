#include "kernels/int8/integer_weights.h"

#include "kernels/int8/integer_microkernel.h"
#include "kernels/simd/integer_simd.h"

namespace onnxlet {
namespace {

using namespace simd;
using Form = IntegerWeights::Form;
using Head = IntegerWeights::Head;
using Spill = IntegerWeights::Spill;

constexpr size_t kWidth = IntegerWeights::kWidth;
constexpr size_t kQuadSize = 4 * kWidth;

// Weights of one sign that add up to this, times inputs of up to 255, fit 16 bits.
constexpr int32_t kMostWeight = 128;

ONNXLET_INLINE bool is_zero(i32x4 lanes) {
  return (as<i64x2>(lanes)[0] | as<i64x2>(lanes)[1]) == 0;
}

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
  // Whether these are bytes of which two neighbours add up to no more than `most`.
  ONNXLET_INLINE bool fits(int32_t most) const {
    i32x4 beyond{};
    for (const i16x8 pairs : values) {
      const auto sums = as<i32x4>(dot_pairs(pairs, i16x8{} + 1));
      beyond |= as<i32x4>((pairs + 128) >> 8) | (sums > most) | (sums < -most);
    }
    return is_zero(beyond);
  }

  // Takes away a part that fits, in the layout of Quads. Returns whether something is left.
  ONNXLET_INLINE bool take(int32_t most, void* target) {
    const bool is_last = fits(most);
    const i8x16 bound = i8x16{} + static_cast<int8_t>(is_last ? 127 : 63);
    i16x8 parts[2];
    for (size_t i = 0; i < 2; ++i) {
      // Inverting the bits reverses the order.
      const i8x16 part = ~smaller(~smaller(narrow(values[2 * i], values[2 * i + 1]), bound), bound);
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

// Whether the products of any inputs with two neighbouring quads add up within 16 bits.
bool fit_together(const std::byte* quads) {
  i32x4 beyond{};
  ROLLED for (size_t i = 0; i < 32; i += 8) {
    const i16x8 first = load_shorts(quads + i);
    const i16x8 second = load_shorts(quads + 32 + i);
    const i16x8 positive = larger(first, i16x8{}) + larger(second, i16x8{});
    beyond |= dot_pairs(positive, i16x8{} + 1) > kMostWeight;
    beyond |= dot_pairs(positive - first - second, i16x8{} + 1) > kMostWeight;
  }
  return is_zero(beyond);
}

struct SpillCounts {
  uint32_t as_quads = 0;
  uint32_t as_octets = 0;
};

// Gives the weights this form. Without a place for spills, it only counts them.
[[gnu::noinline]] SpillCounts split(const IntegerWeights& weights, Form form, Spill* spills) {
  // Twice -128 is split even then, for an engine whose first compiler adds pairs in 16 bits.
  const int32_t most = byte_dot().is_exact ? 255 : kMostWeight;
  uint32_t count = 0;
  uint32_t parted = 0;
  Spill unused;
  ROLLED for (size_t panel = 0; panel < weights.panel_count(); ++panel) {
    Head& head = weights.head(panel);
    auto* rows = reinterpret_cast<std::byte*>(&head + 1);
    const uint32_t first_spill = count;
    u32x4 totals[2] = {};
    std::byte recent[2][kQuadSize];
    ROLLED for (uint32_t run = 0; run < weights.runs; ++run) {
      ROLLED for (uint32_t k = 0; k < weights.run_length; k += 4, rows += kQuadSize) {
        const auto next_spill = [&] {
          Spill& spill = spills ? spills[count] : unused;
          ++count;
          spill.run = run;
          spill.position = k;
          return spill.weights;
        };
        Quad quad;
        for (size_t i = 0; i < 4; ++i) {
          quad.values[i] = load_shorts(rows + 8 * i) - load<i16x8>(head.zeros + i % 2 * 8);
          totals[i % 2] += dot_pairs(quad.values[i], i16x8{} + 1);
        }
        std::byte* kept = recent[k / 4 % 2];
        for (void* target = kept; quad.take(most, target);) target = next_spill();
        if (form == Form::Octets && k % 8 == 4 && !fit_together(recent[0])) {
          ++parted;
          std::memcpy(next_spill(), kept, kQuadSize);
          std::memset(kept, 0, kQuadSize);
        }
        if (spills) std::memcpy(rows, kept, kQuadSize);
      }
    }
    if (!spills) continue;
    store(head.totals, totals[0]);
    store(head.totals + 4, totals[1]);
    head.first_spill = first_spill;
    head.end_spill = count;
  }
  return {count - parted, count};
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
  if (!kHasByteDot || form != Form::Pairs || shortcut != Shortcut::None) return;
  // Where the dot product saturates, Quads save a quarter of the time, and Octets a further eighth.
  // A spill takes a little longer than a quad does.
  const size_t quads = panel_count() * panel_size() / kQuadSize;
  const SpillCounts counts = split(*this, Form::Octets, nullptr);
  if (counts.as_quads > quads / 4) return;
  const bool takes_octets = !byte_dot().is_exact && run_length % 8 == 0 &&
                            counts.as_octets - counts.as_quads <= quads / 16;
  spills = Buffer(uint64_t{takes_octets ? counts.as_octets : counts.as_quads} * sizeof(Spill));
  form = takes_octets ? Form::Octets : Form::Quads;
  split(*this, form, spills.data<Spill>());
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

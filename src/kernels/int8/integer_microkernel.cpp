#include "kernels/int8/integer_microkernel.h"

#include <algorithm>

#include "kernels/simd/integer_simd.h"

namespace onnxlet {
namespace {

using namespace simd;
using Head = IntegerWeights::Head;

template <size_t kRows>
struct Tile {
  ONNXLET_INLINE void start_at(const Strip& strip, size_t offset) {
    UNROLLED for (size_t i = 0; i < kRows; ++i) rows[i] = strip.rows[i] + offset;
  }

  // Takes four bytes of each row. add(weights, input, sum) gives the new sum.
  template <class Vector, class Add>
  ONNXLET_INLINE void step(Vector left, Vector right, Add add) {
    UNROLLED for (size_t i = 0; i < kRows; ++i) {
      const auto input = as<Vector>(splat(load<int32_t>(rows[i])));
      rows[i] += 4;
      sums[i][0] = add(left, input, sums[i][0]);
      sums[i][1] = add(right, input, sums[i][1]);
    }
  }

  // Takes eight bytes of each row, and widens their products once.
  ONNXLET_INLINE void double_step(const std::byte* weights, i16x8 ones) {
    i8x16 quads[4];
    UNROLLED for (size_t i = 0; i < 4; ++i) quads[i] = load<i8x16>(weights + 16 * i);
    UNROLLED for (size_t i = 0; i < kRows; ++i) {
      const auto first = as<i8x16>(splat(load<int32_t>(rows[i])));
      const auto second = as<i8x16>(splat(load<int32_t>(rows[i] + 4)));
      rows[i] += 8;
      UNROLLED for (size_t j = 0; j < 2; ++j) {
        sums[i][j] += dot_pairs(dot_pairs(quads[j], first) + dot_pairs(quads[2 + j], second), ones);
      }
    }
  }

  // A run of 16-bit values. As in the float kernels, the volatile loads and the test
  // after each step keep the compiler's order, and two steps share the moves of the pointers.
  ONNXLET_INLINE void multiply_run(const std::byte* weights, size_t steps) {
    using Pair [[gnu::aligned(2)]] = int32_t;
    ROLLED for (;; weights += 64) {
      pin(weights);
      UNROLLED for (const std::byte*& row : rows) pin(row);
      UNROLLED for (size_t k = 0; k < 2; ++k) {
        const i16x8 left = reinterpret_cast<const volatile i16x8*>(weights)[2 * k];
        const i16x8 right = reinterpret_cast<const volatile i16x8*>(weights)[2 * k + 1];
        UNROLLED for (size_t i = 0; i < kRows; ++i) {
          const auto input = as<i16x8>(splat(reinterpret_cast<const volatile Pair*>(rows[i])[k]));
          sums[i][0] += dot_pairs(left, input);
          sums[i][1] += dot_pairs(right, input);
        }
        pin(--steps);
        if (steps == 0) return;
      }
      UNROLLED for (const std::byte*& row : rows) row += 8;
    }
  }

  // Shows `visit` the weights of all runs, `kSize` bytes at a time.
  template <size_t kSize, class Visit>
  ONNXLET_INLINE void walk(const Strip& strip, const std::byte* weights, Visit visit) {
    size_t run = 0;
    do {
      start_at(strip, strip.run_offsets[run]);
      const std::byte* end = weights + strip.run_size;
      ROLLED do {
        visit(weights);
        weights += kSize;
      }
      while (weights != end);
    } while (++run != strip.runs);
  }

  template <class Add>
  ONNXLET_INLINE void add_spills(const Strip& strip, const Head& head, Add add) {
    ROLLED for (size_t i = head.first_spill; i != head.end_spill; ++i) {
      const IntegerWeights::Spill& spill = strip.spills[i];
      const auto* weights = reinterpret_cast<const std::byte*>(spill.weights);
      start_at(strip, strip.run_offsets[spill.run] + spill.position);
      step(load<i8x16>(weights), load<i8x16>(weights + 16), add);
    }
  }

  ONNXLET_INLINE void write(uint32_t* target) const {
    UNROLLED for (size_t i = 0; i < 2 * kRows; ++i) store(target + 4 * i, sums[i / 2][i % 2]);
  }

  u32x4 sums[kRows][2] = {};
  const std::byte* rows[kRows];
};

constexpr auto add_pairs = [](i16x8 weights, i16x8 input, u32x4 sum) {
  return sum + dot_pairs(weights, input);
};

enum class Dot : uint8_t { Exact, Quads, Octets };

template <Dot kDot>
struct AddQuads {
  ONNXLET_INLINE u32x4 operator()(i8x16 weights, i8x16 input, u32x4 sum) const {
    return kDot == Dot::Exact ? dot_quads(weights, input, sum)
                              : sum + dot_pairs(dot_pairs(weights, input), ones);
  }

  // Where dot_quads takes these same steps, engines spend two more on making the ones.
  i16x8 ones = held_bits<i16x8>(0x0001'0001);
};

// One row by a panel from each quarter of the strip: one core reads several streams from memory
// much faster than one. Where a quarter is short, the last panel is repeated.
template <Dot kDot>
void multiply_row_by_quads(const Strip& strip, uint32_t* target) {
  constexpr size_t kStreams = 4;
  const AddQuads<kDot> add;
  const size_t quarter = (strip.panels + kStreams - 1) / kStreams;
  ROLLED for (size_t first = 0; first < quarter; ++first) {
    const auto panel = [&](size_t i) { return std::min(first + i * quarter, strip.panels - 1); };
    const std::byte* weights[kStreams];
    UNROLLED for (size_t i = 0; i < kStreams; ++i) {
      weights[i] = strip.weights + panel(i) * strip.panel_pitch + sizeof(Head);
    }
    u32x4 sums[kStreams][2] = {};
    ROLLED for (size_t run = 0; run < strip.runs; ++run) {
      const std::byte* row = strip.rows[0] + strip.run_offsets[run];
      ROLLED for (const std::byte* end = row + strip.run_size / 8; row != end; row += 4) {
        const auto input = as<i8x16>(splat(load<int32_t>(row)));
        UNROLLED for (size_t i = 0; i < kStreams; ++i) {
          pin(weights[i]);
          sums[i][0] = add(load<i8x16>(weights[i]), input, sums[i][0]);
          sums[i][1] = add(load<i8x16>(weights[i] + 16), input, sums[i][1]);
          weights[i] += 32;
        }
      }
    }
    ROLLED for (size_t i = 0; i < kStreams; ++i) {
      const Head& head =
          *reinterpret_cast<const Head*>(strip.weights + panel(i) * strip.panel_pitch);
      Tile<1> tile;
      UNROLLED for (size_t j = 0; j < 2; ++j) {
        tile.sums[0][j] = sums[i][j] - load<u32x4>(head.totals + 4 * j) * strip.input_zero;
      }
      tile.add_spills(strip, head, add);
      tile.write(target + panel(i) * kTileSums);
    }
  }
}

template <Dot kDot>
void multiply_quads(const Strip& strip, uint32_t* sums) {
  constexpr size_t kRows = kStripRows;
  const AddQuads<kDot> add;
  ROLLED for (size_t panel = 0; panel < strip.panels; ++panel, sums += kTileSums) {
    const std::byte* start = strip.weights + panel * strip.panel_pitch;
    const Head& head = *reinterpret_cast<const Head*>(start);
    Tile<kRows> tile;
    UNROLLED for (size_t i = 0; i < 2 * kRows; ++i) {
      tile.sums[i / 2][i % 2] = load<u32x4>(head.totals + i % 2 * 4) * -strip.input_zero;
    }
    const auto visit = [&](const void* weights) {
      tile.step(load<i8x16>(weights), load<i8x16>(static_cast<const i8x16*>(weights) + 1), add);
    };
    if constexpr (kDot == Dot::Octets) {
      tile.template walk<64>(strip, start + sizeof(Head), [&](const std::byte* weights) {
        tile.double_step(weights, add.ones);
      });
    } else {
      tile.template walk<32>(strip, start + sizeof(Head), visit);
    }
    tile.add_spills(strip, head, add);
    tile.write(sums);
  }
}

}  // namespace

ByteDot byte_dot() {
  // Volatile, or the compiler would answer in the engine's place.
  const volatile int8_t lowest = -128;
  const i8x16 weights = i8x16{} + static_cast<int8_t>(lowest);
  const auto sum = [&](i8x16 input) {
    return static_cast<int32_t>(dot_quads(weights, input, {})[0]);
  };
  if (sum(weights) == 4 * -128 * -128) return {true, true};
  if (sum(~i8x16{}) == 4 * -128 * 255) return {true, false};
  return {false, dot_pairs(i8x16{} + 1, weights)[0] < 0};
}

[[gnu::noinline]] void multiply_pairs(const Strip& strip, uint32_t* sums) {
  ROLLED for (size_t panel = 0; panel < strip.panels; ++panel, sums += kTileSums) {
    Tile<kStripRows> tile;
    const std::byte* weights = strip.weights + panel * strip.panel_pitch;
    ROLLED for (size_t run = 0; run < strip.runs; ++run, weights += strip.run_size) {
      tile.start_at(strip, panel * strip.row_pitch + strip.run_offsets[run]);
      tile.multiply_run(weights, strip.run_size / 32);
    }
    tile.write(sums);
  }
}

void multiply_depthwise(const Strip& strip, uint32_t* sums) {
  ROLLED for (size_t panel = 0; panel < strip.panels; ++panel, sums += kTileSums) {
    Tile<kStripRows> tile;
    tile.start_at(strip, panel * strip.row_pitch);
    const std::byte* weights = strip.weights + panel * strip.panel_pitch;
    ROLLED for (size_t tap = 0; tap < strip.runs; tap += 2, weights += 32) {
      const auto left = load<i16x8>(weights);
      const auto right = load<i16x8>(weights + 16);
      UNROLLED for (size_t i = 0; i < kStripRows; ++i) {
        const auto first = load<i16x8>(tile.rows[i] + strip.run_offsets[tap]);
        const auto second = load<i16x8>(tile.rows[i] + strip.run_offsets[tap + 1]);
        tile.sums[i][0] += dot_pairs(left, interleave_low(first, second));
        tile.sums[i][1] += dot_pairs(right, interleave_high(first, second));
      }
    }
    tile.write(sums);
  }
}

void multiply_row_by_pairs(const Strip& strip, uint32_t* sums) {
  ROLLED for (size_t panel = 0; panel < strip.panels; ++panel, sums += kTileSums) {
    const std::byte* start = strip.weights + panel * strip.panel_pitch;
    const Head& head = *reinterpret_cast<const Head*>(start);
    const i16x8 zeros[2] = {load<i16x8>(head.zeros), load<i16x8>(head.zeros + 8)};
    Tile<1> tile;
    tile.walk<16>(strip, start + sizeof(Head), [&](const std::byte* weights) {
      tile.step(load_shorts(weights) - zeros[0], load_shorts(weights + 8) - zeros[1], add_pairs);
    });
    tile.write(sums);
  }
}

StripKernel quad_kernel(IntegerWeights::Form form, bool is_exact, bool is_one_row) {
  if constexpr (!kHasByteDot) return nullptr;
  if (is_exact) return is_one_row ? multiply_row_by_quads<Dot::Exact> : multiply_quads<Dot::Exact>;
  if (is_one_row) return multiply_row_by_quads<Dot::Quads>;
  return form == IntegerWeights::Form::Octets ? multiply_quads<Dot::Octets>
                                              : multiply_quads<Dot::Quads>;
}

}  // namespace onnxlet

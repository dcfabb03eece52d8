// The second operand of an integer product, packed for the microkernel.
#pragma once

#include "core/buffer.h"
#include "core/dtype.h"

namespace onnxlet {

// int8 or uint8 weights before they are packed. A matrix has one tap, and a channel for each row.
struct WeightSource {
  DType type;
  const std::byte*
      data;  // an element is at column * column_stride + channel * channel_stride + tap
  size_t columns;
  size_t column_stride;
  size_t channels;
  size_t channel_stride;
  const std::byte* zeros = nullptr;  // zero points, of the same type
  size_t zero_stride = 0;            // 1 if each column has its own
  size_t taps = 1;
  size_t taps_per_run = 1;  // that many in a row read neighbouring elements of the input
};

// The columns are cut into panels of eight. A panel is a head, and then for each run its weights by
// tap and channel, filled up to a multiple of four with ones that stand for 0.
struct IntegerWeights {
  static constexpr size_t kWidth = 8;

  enum class Form : uint8_t {
    // Each column has two int8 values side by side. They and the input are widened to 16 bits.
    Pairs,
    // As Pairs, but each column is a group of its own.
    Depthwise,
    // Four side by side, less their zero point, for relaxed SIMD's dot product of bytes.
    Quads,
    // Quads so small that the products of two add up within 16 bits.
    Octets,
  };

  // A method that saves multiplications, and suits the weights. They then stay Pairs.
  enum class Shortcut : uint8_t { None, Winograd, ToomCook };

  struct Head {
    union {
      int16_t zeros[2 * kWidth];  // each column's, twice
      uint32_t totals[kWidth];    // in Quads and Octets: the sum of each column
    };
    // The panel's range in `spills`.
    alignas(16) uint32_t first_spill;
    uint32_t end_spill;
  };

  // What four rows of a panel have in excess of what the dot product of bytes takes exactly.
  struct Spill {
    uint32_t run;
    uint32_t position;
    int8_t weights[4 * kWidth];
  };

  // In the form Pairs. For a single use, the memory may come from a pool.
  explicit IntegerWeights(const WeightSource& source, BufferPool* pool = nullptr);

  // Turns Pairs into Quads or Octets, if that makes products quicker on this engine.
  void try_quads();

  size_t panel_count() const { return (columns + kWidth - 1) / kWidth; }
  size_t panel_size() const { return runs * run_length * kWidth; }
  size_t panel_pitch() const { return sizeof(Head) + panel_size(); }
  Head& head(size_t panel) const {
    return *reinterpret_cast<Head*>(panels.data() + panel * panel_pitch());
  }

  // Writes panel_size() values of a panel of Pairs or Depthwise, less their zero points.
  void widen(size_t panel, int16_t* target) const;

  Form form = Form::Pairs;
  Shortcut shortcut = Shortcut::None;
  size_t columns;
  size_t channels;
  size_t taps_per_run;
  size_t runs;
  size_t run_length;
  Buffer panels;
  Buffer spills;
};

}  // namespace onnxlet

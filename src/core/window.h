// Where a sliding window lies on its input. ops/image/window.h works it out from a node.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/limits.h"

namespace onnxlet {

// Tap t of output o reads input o * stride + t * dilation - pad_begin. In a transposed window the
// roles are swapped: tap t of input i adds to output i * stride + t * dilation - pad_begin.
// Every such position fits an int32_t. The defaults are an axis that changes nothing.
struct WindowAxis {
  int32_t input = 1;
  int32_t output = 1;
  int32_t kernel = 1;
  int32_t stride = 1;
  int32_t dilation = 1;
  int32_t pad_begin = 0;
  // Under ceil_mode the last window may reach past this. Negative in a transposed window whose
  // output is longer than its taps reach.
  int32_t pad_end = 0;

  bool operator==(const WindowAxis&) const = default;

  int32_t position(int32_t index, int32_t tap) const {
    return index * stride + tap * dilation - pad_begin;
  }

  bool is_inside(int32_t place) const { return place >= 0 && place < input; }
  bool is_pointwise() const {
    return kernel == 1 && stride == 1 && pad_begin == 0 && input == output;
  }

  // The taps of one output that read the input and not its padding. There may be none.
  struct Taps {
    int32_t first;
    int32_t end;
  };
  Taps taps_inside(int32_t index) const;
};

struct Window {
  size_t rank = 0;
  WindowAxis axes[kMaxRank];

  // The last three axes, so that one loop serves ranks 1 to 3.
  WindowAxis depth() const { return from_end(3); }
  WindowAxis height() const { return from_end(2); }
  WindowAxis width() const { return from_end(1); }

  // Products over all axes.
  size_t input_size() const { return product(&WindowAxis::input); }
  size_t output_size() const { return product(&WindowAxis::output); }
  size_t kernel_size() const { return product(&WindowAxis::kernel); }

  // Whether each output reads just the input at its own place.
  bool is_pointwise() const;

 private:
  WindowAxis from_end(size_t place) const {
    return place <= rank ? axes[rank - place] : WindowAxis{};
  }
  size_t product(int32_t WindowAxis::* field) const;
};

}  // namespace onnxlet

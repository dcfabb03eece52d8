// The widest pieces in which a shader can move runs of elements, whatever their type.
#pragma once

#include "gpu/dispatch.h"

namespace onnxlet::gpu {

// The shader counts in units, which are words where they can be and else elements. A thread moves
// `$LANES` of them, with `x$FOUR(i)` and `put_y$FOUR(i, v)`.
class Grain {
 public:
  // Every run starts and ends at a multiple of `run` elements.
  Grain(DType type, size_t run)
      : width_(size_of(type)),
        has_words_(run * width_ % 4 == 0),
        lanes_(four_if(run * width_ % 16 == 0)) {}

  size_t units(size_t elements) const { return has_words_ ? elements * width_ / 4 : elements; }

  void read(Dispatch& dispatch, std::string_view name, const DeviceTensor& tensor) const {
    dispatch.read(name, in_units(tensor), lanes_);
  }
  void write(Dispatch& dispatch, std::string_view name, const DeviceTensor& tensor) const {
    dispatch.write(name, in_units(tensor), lanes_);
  }

  // Runs the shader over so many elements.
  void each(Dispatch& dispatch, size_t elements) const {
    const int lanes = lanes_ == Lanes::Four ? 4 : 1;
    dispatch.define("LANES", lanes)
        .define("FOUR", lanes == 4 ? "4" : "")
        .each(units(elements) / lanes);
  }

 private:
  DeviceTensor in_units(const DeviceTensor& tensor) const {
    if (!has_words_) return tensor.bits();
    return {DType::Uint32, {static_cast<int64_t>(units(tensor.size()))}, tensor.buffer};
  }

  size_t width_;
  bool has_words_;
  Lanes lanes_;
};

}  // namespace onnxlet::gpu

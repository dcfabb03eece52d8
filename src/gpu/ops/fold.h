// Reductions and running totals along axes, for the operators that are one and for those that need
// one on the way.
#pragma once

#include "core/axes.h"
#include "gpu/dispatch.h"

namespace onnxlet::gpu {

// What is done to the elements: see shaders/totals.wgsl. Integers are computed in 64 bits.
struct Fold {
  enum class Join : uint8_t {
    Add,
    Mul,
    Max,
    Min,
    LogSumExp,  // floats only
    Best,       // the place of the best element along one axis, for types of up to 32 bits
  };
  enum class Term : uint8_t { Plain, Magnitude, Square };
  enum class Ending : uint8_t { None, Mean, Root, Log };  // the last two for floats only

  // Defines what the shader's `lift`, `join` and `lower` do with elements of this type.
  void set_in(Dispatch& dispatch, DType type) const;

  Join join = Join::Add;
  Term term = Term::Plain;
  Ending ending = Ending::None;
  bool takes_largest = true;  // for Best
  bool takes_last = false;
};

// Says which numbers a shader reads: `REAL`, `SIGNED`, and `LONG` for 64 bits.
void define_numbers(Dispatch& dispatch, DType type);

// `y` gets the totals of `x`, which is not empty, along the axes. Both hold floats, or both
// integers; for Best, `y` is int64.
void reduce(EncodeCall& call, const Fold& fold, const DeviceTensor& x, AxisSet axes,
            const DeviceTensor& y);

struct ScanOrder {
  bool is_exclusive;
  bool is_reversed;
};

// `y` gets the running totals of `x` along the axis.
void scan(EncodeCall& call, const Fold& fold, const DeviceTensor& x, size_t axis, ScanOrder order,
          const DeviceTensor& y);

}  // namespace onnxlet::gpu

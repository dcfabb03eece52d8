#include "kernels/elementwise/convert.h"

#include <algorithm>

#include "core/elements.h"
#include "kernels/simd/lanes.h"
#include "kernels/simd/registers.h"

namespace onnxlet {
namespace {

using namespace simd;

ONNXLET_INLINE f32x4 from_float16(const void* source) {
  const u32x4 rebias = held_bits((127 - 15) << 23);
  const auto one = held_bits<i32x4>(1 << 23);  // of the exponent
  const auto bits = as<u32x4>(load_widened<uint16_t>(source));
  const u32x4 shifted = bits << 17 >> 4;
  const i32x4 is_special = as<i32x4>(shifted) >= held_bits<i32x4>(31 << 23);
  const u32x4 normal = shifted + rebias + (as<u32x4>(is_special) & rebias);
  const f32x4 subnormal = as<f32x4>(as<i32x4>(normal) + one) - held(0x1p-14F);
  const f32x4 magnitude = select(as<i32x4>(shifted) < one, subnormal, as<f32x4>(normal));
  return as<f32x4>(as<u32x4>(magnitude) | (bits >> 15 << 31));
}

ONNXLET_INLINE int64_t to_float16(const void* source) {
  const f32x4 x = load(source);
  const f32x4 magnitude = at_most(abs(x), held(0x1p16F));
  // Adding 2^13 times the leading bit leaves ten bits of the fraction, rounded to even.
  const u32x4 leading = as<u32x4>(at_least(magnitude, held(0x1p-14F))) & held_bits(0x7f800000);
  const u32x4 adder = leading + held_bits(13 << 23);
  const u32x4 significand = as<u32x4>(magnitude + as<f32x4>(adder)) - adder;
  const u32x4 code = (leading >> 13) - held_bits(113 << 10) + significand;
  const auto number = as<u32x4>(select(x == x, as<f32x4>(code), held_bits<f32x4>(0x7e00)));
  return low_halves(number | (as<u32x4>(x) >> 31 << 15));
}

ONNXLET_INLINE i32x4 from_bfloat16(const void* source) {
  return load_widened<uint16_t>(source) << 16;
}

ONNXLET_INLINE int64_t to_bfloat16(const void* source) {
  const f32x4 x = load(source);
  const auto bits = as<u32x4>(x);
  const u32x4 rounded = bits + 0x7fff + (bits >> 16 & 1);
  const u32x4 nan = (bits & 0x80000000) | 0x7fc00000;
  return low_halves(as<u32x4>(select(x == x, as<f32x4>(rounded), as<f32x4>(nan))) >> 16);
}

template <class Integer>
ONNXLET_INLINE f32x4 from_integers(const void* source) {
  return to_float(load_widened<Integer>(source));
}

ONNXLET_INLINE int32_t to_bool(const void* source) { return to_bools(load(source) != 0.0F); }

// What load_int does, with the common case in line.
template <class Float>
ONNXLET_INLINE int64_t truncated(const void* source) {
  const auto x = load<Float>(source);
  return std::fabs(x) < Float{0x1p63} ? static_cast<int64_t>(x)
                                      : load_int(dtype_of<Float>(), source, 0);
}

template <class From, class To>
ONNXLET_INLINE To cast(const void* source) {
  return static_cast<To>(load<From>(source));
}

// Takes `steps` steps of `lanes` elements.
struct Loop {
  void (*run)(const std::byte* source, std::byte* target, size_t steps) = nullptr;
  size_t lanes = 1;
};

template <size_t kSourceBytes, auto kStep>
void repeat(const std::byte* source, std::byte* target, size_t steps) {
#pragma GCC unroll 1
  for (; steps > 0; --steps, source += kSourceBytes, target += sizeof(kStep(source))) {
    store(target, kStep(source));
  }
}

template <class From, auto kStep>
constexpr Loop kByFours = {repeat<4 * sizeof(From), kStep>, 4};
template <class From, class To, auto kStep = cast<From, To>>
constexpr Loop kByOnes = {repeat<sizeof(From), kStep>, 1};

Loop into_float32(DType from) {
  switch (from) {
    case DType::Float16: return kByFours<uint16_t, from_float16>;
    case DType::Bfloat16: return kByFours<uint16_t, from_bfloat16>;
    case DType::Bool:
    case DType::Uint8: return kByFours<uint8_t, from_integers<uint8_t>>;
    case DType::Int8: return kByFours<int8_t, from_integers<int8_t>>;
    case DType::Int32: return kByFours<int32_t, from_integers<int32_t>>;
    case DType::Int64: return kByOnes<int64_t, float>;
    case DType::Float64: return kByOnes<double, float>;
    default: return {};
  }
}

Loop into_int64(DType from) {
  switch (from) {
    case DType::Bool:
    case DType::Uint8: return kByOnes<uint8_t, int64_t>;
    case DType::Int8: return kByOnes<int8_t, int64_t>;
    case DType::Uint16: return kByOnes<uint16_t, int64_t>;
    case DType::Int16: return kByOnes<int16_t, int64_t>;
    case DType::Uint32: return kByOnes<uint32_t, int64_t>;
    case DType::Int32: return kByOnes<int32_t, int64_t>;
    case DType::Float32: return kByOnes<float, int64_t, truncated<float>>;
    case DType::Float64: return kByOnes<double, int64_t, truncated<double>>;
    default: return {};
  }
}

Loop out_of_float32(DType to) {
  switch (to) {
    case DType::Float16: return kByFours<float, to_float16>;
    case DType::Bfloat16: return kByFours<float, to_bfloat16>;
    case DType::Bool: return kByFours<float, to_bool>;
    case DType::Float64: return kByOnes<float, double>;
    default: return {};
  }
}

Loop out_of_int64(DType to) {
  switch (to) {
    case DType::Bool: return kByOnes<int64_t, bool>;
    case DType::Uint8:
    case DType::Int8: return kByOnes<int64_t, uint8_t>;
    case DType::Uint16:
    case DType::Int16: return kByOnes<int64_t, uint16_t>;
    case DType::Uint32:
    case DType::Int32: return kByOnes<int64_t, uint32_t>;
    case DType::Float64: return kByOnes<int64_t, double>;
    default: return {};
  }
}

Loop direct_loop(DType from, DType to) {
  if (to == DType::Float32) return into_float32(from);
  if (to == DType::Int64) return into_int64(from);
  if (from == DType::Float32) return out_of_float32(to);
  return from == DType::Int64 ? out_of_int64(to) : Loop{};
}

// A type through which a pair without a loop can go with no second rounding, or Undefined.
DType stopover(DType from, DType to) {
  constexpr TypeSet kLongs = types(DType::Int64, DType::Uint64);
  constexpr TypeSet kShorts = (kIntegers & ~kLongs) | kBool;
  constexpr TypeSet kWideFloats = kFloats & ~kHalves;
  if (is_in(from, kHalves) && is_in(to, kNumbers | kBool)) return DType::Float32;
  if (is_in(from, kIntegers | kBool) && to == DType::Float16) return DType::Float32;
  if (is_in(from, kShorts) && is_in(to, kShorts | kWideFloats)) return DType::Int64;
  if (is_in(from, kWideFloats) && is_in(to, kShorts & ~kBool)) return DType::Int64;
  return DType::Undefined;
}

}  // namespace

void convert(DType from, const void* source, DType to, void* target, size_t count,
             Rounding rounding) {
  constexpr size_t kChunk = 256;
  const auto* in = static_cast<const std::byte*>(source);
  auto* out = static_cast<std::byte*>(target);
  if (count == 0) return;
  if (from == to && is_in(from, kNumbers | kBool)) {
    std::memmove(target, source, count * size_of(from));
  } else if (const Loop loop = direct_loop(from, to); loop.run) {
    loop.run(in, out, count / loop.lanes);
    const size_t rest = count % loop.lanes;
    if (rest == 0) return;
    std::byte last_in[16] = {};
    std::byte last_out[16];
    std::memcpy(last_in, in + (count - rest) * size_of(from), rest * size_of(from));
    loop.run(last_in, last_out, 1);
    std::memcpy(out + (count - rest) * size_of(to), last_out, rest * size_of(to));
  } else if (const DType middle = stopover(from, to); middle != DType::Undefined) {
    int64_t chunk[kChunk];
    for (size_t i = 0; i < count; i += kChunk) {
      const size_t part = std::min(kChunk, count - i);
      convert(from, in + i * size_of(from), middle, chunk, part);
      convert(middle, chunk, to, out + i * size_of(to), part);
    }
  } else {
    convert_elements(from, source, to, target, count, rounding);
  }
}

}  // namespace onnxlet

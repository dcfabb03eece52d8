// Reading and writing numbers of any element type, one at a time. These are the slow, general
// paths that rare types share; none of them takes strings or complex numbers.
#pragma once

#include <cstdint>
#include <vector>

#include "core/minifloat.h"
#include "core/tensor.h"

namespace onnxlet {

// Whether the type holds whole numbers, as the packed integers and bool do too.
constexpr bool is_integral(DType type) { return is_in(type, kIntegers | kPackedIntegers | kBool); }

// The type of a complex number's real and imaginary parts. Any other type is its own.
constexpr DType part_of(DType type) {
  if (type == DType::Complex64) return DType::Float32;
  return type == DType::Complex128 ? DType::Float64 : type;
}

// An element's bit pattern, for types of up to 64 bits.
uint64_t load_bits(DType type, const void* data, size_t index);
void store_bits(DType type, void* data, size_t index, uint64_t bits);

// uint64 values past INT64_MAX wrap. Floats are cut toward zero, and NaN gives 0.
int64_t load_int(DType type, const void* data, size_t index);
double load_double(DType type, const void* data, size_t index);

// Integer types wrap, as in a C cast.
void store_int(DType type, void* data, size_t index, int64_t value);
void store_double(DType type, void* data, size_t index, double value, Rounding rounding = {});

// Converts as Cast does. Throws for strings and complex numbers.
void convert_elements(DType from, const void* source, DType to, void* target, size_t count,
                      Rounding rounding = {});

// All of a tensor's elements. The first takes integral types only.
std::vector<int64_t> to_ints(const Tensor& tensor);
std::vector<double> to_doubles(const Tensor& tensor);

// The element of a tensor that has exactly one, whatever its rank.
int64_t to_int(const Tensor& tensor);
double to_double(const Tensor& tensor);

}  // namespace onnxlet

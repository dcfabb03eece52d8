// Element types, numbered as in onnx.proto.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace onnxlet {

enum class DType : uint8_t {
  Undefined,
  Float32,
  Uint8,
  Int8,
  Uint16,
  Int16,
  Int32,
  Int64,
  String,
  Bool,
  Float16,
  Float64,
  Uint32,
  Uint64,
  Complex64,
  Complex128,
  Bfloat16,
  Float8e4m3fn,
  Float8e4m3fnuz,
  Float8e5m2,
  Float8e5m2fnuz,
  Uint4,
  Int4,
  Float4e2m1,
  Float8e8m0,
  Uint2,
  Int2,
  Float6e2m3,
  Float6e3m2,
};

// The type with this number in a model. Throws for one that is undefined or unknown.
DType dtype_from_code(int64_t code);

// As JavaScript spells it: "float32", "int64".
const char* name_of(DType type);

size_t bits_of(DType type);

// Bytes of one element; 0 for the packed types.
size_t size_of(DType type);

// One bit for each type.
using TypeSet = uint32_t;

template <class... Types>
constexpr TypeSet types(Types... members) {
  return ((TypeSet{1} << static_cast<unsigned>(members)) | ...);
}

constexpr bool is_in(DType type, TypeSet set) { return (types(type) & set) != 0; }

inline constexpr TypeSet kHalves = types(DType::Float16, DType::Bfloat16);
inline constexpr TypeSet kFloats = kHalves | types(DType::Float32, DType::Float64);
inline constexpr TypeSet kSigned = types(DType::Int8, DType::Int16, DType::Int32, DType::Int64);
inline constexpr TypeSet kUnsigned =
    types(DType::Uint8, DType::Uint16, DType::Uint32, DType::Uint64);
inline constexpr TypeSet kIntegers = kSigned | kUnsigned;
inline constexpr TypeSet kNumbers = kFloats | kIntegers;
inline constexpr TypeSet kBytes = types(DType::Int8, DType::Uint8);
inline constexpr TypeSet kBool = types(DType::Bool);
inline constexpr TypeSet kString = types(DType::String);
inline constexpr TypeSet kComplex = types(DType::Complex64, DType::Complex128);
inline constexpr TypeSet kFloat8s =
    types(DType::Float8e4m3fn, DType::Float8e4m3fnuz, DType::Float8e5m2, DType::Float8e5m2fnuz,
          DType::Float8e8m0);
inline constexpr TypeSet kPackedIntegers =
    types(DType::Uint4, DType::Int4, DType::Uint2, DType::Int2);
inline constexpr TypeSet kPackedFloats =
    types(DType::Float4e2m1, DType::Float6e2m3, DType::Float6e3m2);
// Narrower than a byte, and stored from the low bits up, as in ONNX's raw_data.
inline constexpr TypeSet kPacked = kPackedIntegers | kPackedFloats;
inline constexpr TypeSet kAnyType = kNumbers | kBool | kString | kComplex | kFloat8s | kPacked;

// The element type that the C++ type T holds.
template <class T>
consteval DType dtype_of() {
  if (std::is_same_v<T, float>) return DType::Float32;
  if (std::is_same_v<T, double>) return DType::Float64;
  if (std::is_same_v<T, bool>) return DType::Bool;
  if (std::is_same_v<T, int8_t>) return DType::Int8;
  if (std::is_same_v<T, int16_t>) return DType::Int16;
  if (std::is_same_v<T, int32_t>) return DType::Int32;
  if (std::is_same_v<T, int64_t>) return DType::Int64;
  if (std::is_same_v<T, uint8_t>) return DType::Uint8;
  if (std::is_same_v<T, uint16_t>) return DType::Uint16;
  if (std::is_same_v<T, uint32_t>) return DType::Uint32;
  if (std::is_same_v<T, uint64_t>) return DType::Uint64;
  if (std::is_same_v<T, std::string_view>) return DType::String;
  return DType::Undefined;
}

}  // namespace onnxlet

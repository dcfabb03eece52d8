#include "core/dtype.h"

#include <iterator>

#include "core/error.h"

namespace onnxlet {
namespace {

struct TypeRow {
  const char* name;
  uint8_t bits;
};

constexpr TypeRow kTypes[] = {
    {"undefined", 0},      {"float32", 32},   {"uint8", 8},
    {"int8", 8},           {"uint16", 16},    {"int16", 16},
    {"int32", 32},         {"int64", 64},     {"string", sizeof(std::string_view) * 8},
    {"bool", 8},           {"float16", 16},   {"float64", 64},
    {"uint32", 32},        {"uint64", 64},    {"complex64", 64},
    {"complex128", 128},   {"bfloat16", 16},  {"float8e4m3fn", 8},
    {"float8e4m3fnuz", 8}, {"float8e5m2", 8}, {"float8e5m2fnuz", 8},
    {"uint4", 4},          {"int4", 4},       {"float4e2m1", 4},
    {"float8e8m0", 8},     {"uint2", 2},      {"int2", 2},
    {"float6e2m3", 6},     {"float6e3m2", 6},
};

}  // namespace

DType dtype_from_code(int64_t code) {
  require(code > 0, "{} is not an element type", code);
  if (code >= std::ssize(kTypes)) fail(Code::Unsupported, "element type {} is not known", code);
  return static_cast<DType>(code);
}

const char* name_of(DType type) { return kTypes[static_cast<size_t>(type)].name; }

size_t bits_of(DType type) { return kTypes[static_cast<size_t>(type)].bits; }

size_t size_of(DType type) { return bits_of(type) / 8; }

}  // namespace onnxlet

#include "core/elements.h"

#include <bit>
#include <cmath>

#include "core/error.h"

namespace onnxlet {
namespace {

int64_t truncate(double value) {
  if (std::isnan(value)) return 0;
  if (value >= 0x1p63) return INT64_MAX;
  return value <= -0x1p63 ? INT64_MIN : static_cast<int64_t>(value);
}

void require_number(DType type) {
  require(is_in(type, kAnyType & ~(kString | kComplex)), "{} is not a type of real numbers", type);
}

void require_single(const Tensor& tensor) {
  require(tensor.size() == 1, "one value is needed, but the shape is {}", tensor.shape());
}

}  // namespace

uint64_t load_bits(DType type, const void* data, size_t index) {
  const size_t width = bits_of(type);
  const auto* bytes = static_cast<const uint8_t*>(data);
  switch (width) {
    case 8: return bytes[index];
    case 16: return static_cast<const uint16_t*>(data)[index];
    case 32: return static_cast<const uint32_t*>(data)[index];
    case 64: return static_cast<const uint64_t*>(data)[index];
    default: break;
  }
  const uint64_t position = uint64_t{index} * width;
  const size_t shift = position % 8;
  bytes += position / 8;
  const unsigned pair = bytes[0] | (shift + width > 8 ? bytes[1] << 8 : 0);
  return (pair >> shift) & ((1U << width) - 1);
}

void store_bits(DType type, void* data, size_t index, uint64_t bits) {
  const size_t width = bits_of(type);
  auto* bytes = static_cast<uint8_t*>(data);
  switch (width) {
    case 8: bytes[index] = static_cast<uint8_t>(bits); return;
    case 16: static_cast<uint16_t*>(data)[index] = static_cast<uint16_t>(bits); return;
    case 32: static_cast<uint32_t*>(data)[index] = static_cast<uint32_t>(bits); return;
    case 64: static_cast<uint64_t*>(data)[index] = bits; return;
    default: break;
  }
  const uint64_t position = uint64_t{index} * width;
  const size_t shift = position % 8;
  const unsigned mask = ((1U << width) - 1) << shift;
  const unsigned field = static_cast<unsigned>(bits << shift) & mask;
  bytes += position / 8;
  bytes[0] = static_cast<uint8_t>((bytes[0] & ~mask) | field);
  if (mask > 0xff) bytes[1] = static_cast<uint8_t>((bytes[1] & ~(mask >> 8)) | (field >> 8));
}

int64_t load_int(DType type, const void* data, size_t index) {
  if (!is_integral(type)) return truncate(load_double(type, data, index));
  const uint64_t bits = load_bits(type, data, index);
  if (!is_in(type, kSigned | types(DType::Int4, DType::Int2))) return static_cast<int64_t>(bits);
  const size_t unused = 64 - bits_of(type);
  return static_cast<int64_t>(bits << unused) >> unused;
}

double load_double(DType type, const void* data, size_t index) {
  if (type == DType::Float32) return static_cast<const float*>(data)[index];
  if (type == DType::Float64) return static_cast<const double*>(data)[index];
  if (type == DType::Uint64) return static_cast<double>(load_bits(type, data, index));
  if (is_integral(type)) return static_cast<double>(load_int(type, data, index));
  return decode_minifloat(type, static_cast<uint32_t>(load_bits(type, data, index)));
}

void store_int(DType type, void* data, size_t index, int64_t value) {
  if (type == DType::Float32) {
    // Through a double, this would round twice.
    static_cast<float*>(data)[index] = static_cast<float>(value);
  } else if (is_integral(type)) {
    store_bits(type, data, index, type == DType::Bool ? value != 0 : value);
  } else {
    store_double(type, data, index, static_cast<double>(value));
  }
}

void store_double(DType type, void* data, size_t index, double value, Rounding rounding) {
  uint64_t bits = 0;
  if (type == DType::Float32) {
    bits = std::bit_cast<uint32_t>(static_cast<float>(value));
  } else if (type == DType::Float64) {
    bits = std::bit_cast<uint64_t>(value);
  } else if (type == DType::Bool) {
    bits = value != 0;
  } else if (type == DType::Uint64 && value >= 0x1p63) {
    bits = value >= 0x1p64 ? UINT64_MAX : static_cast<uint64_t>(value);
  } else if (is_in(type, kPackedIntegers)) {
    // These types alone round, ties to even. Out of range, the standard's suite wants 0.
    const int64_t whole = truncate(std::nearbyint(value));
    store_bits(type, data, index, whole);
    if (load_int(type, data, index) == whole) return;
  } else if (is_integral(type)) {
    bits = truncate(value);
  } else {
    bits = encode_minifloat(type, value, rounding);
  }
  store_bits(type, data, index, bits);
}

void convert_elements(DType from, const void* source, DType to, void* target, size_t count,
                      Rounding rounding) {
  require_number(from);
  require_number(to);
  const bool is_exact = is_integral(from) && (is_integral(to) || to == DType::Float32);
  for (size_t i = 0; i < count; ++i) {
    if (from == DType::Uint64 && to == DType::Float32) {
      static_cast<float*>(target)[i] = static_cast<float>(load_bits(from, source, i));
    } else if (is_exact) {
      store_int(to, target, i, load_int(from, source, i));
    } else {
      store_double(to, target, i, load_double(from, source, i), rounding);
    }
  }
}

std::vector<int64_t> to_ints(const Tensor& tensor) {
  require(is_integral(tensor.type()), "integers are needed, but the type is {}", tensor.type());
  std::vector<int64_t> values(tensor.size());
  convert_elements(tensor.type(), tensor.raw(), DType::Int64, values.data(), values.size());
  return values;
}

std::vector<double> to_doubles(const Tensor& tensor) {
  std::vector<double> values(tensor.size());
  convert_elements(tensor.type(), tensor.raw(), DType::Float64, values.data(), values.size());
  return values;
}

int64_t to_int(const Tensor& tensor) {
  require_single(tensor);
  require_number(tensor.type());
  return load_int(tensor.type(), tensor.raw(), 0);
}

double to_double(const Tensor& tensor) {
  require_single(tensor);
  require_number(tensor.type());
  return load_double(tensor.type(), tensor.raw(), 0);
}

}  // namespace onnxlet

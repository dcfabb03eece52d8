#include "kernels/elementwise/binary.h"

#include <functional>

#include "kernels/simd/lanes.h"
#include "kernels/simd/vector_math.h"

namespace onnxlet {
namespace {

using namespace simd;
using u64x2 [[gnu::vector_size(16)]] = uint64_t;

template <class Element, class Vector, class Function>
void arithmetic(const void* first, const void* second, void* result, size_t count) {
  constexpr size_t kLanes = sizeof(Vector) / sizeof(Element);
  const auto* a = static_cast<const Element*>(first);
  const auto* b = static_cast<const Element*>(second);
  auto* y = static_cast<Element*>(result);
#pragma GCC unroll 1
  for (; count >= kLanes; count -= kLanes, a += kLanes, b += kLanes, y += kLanes) {
    store(y, Function()(load<Vector>(a), load<Vector>(b)));
  }
#pragma GCC unroll 1
  for (size_t i = 0; i < count; ++i) y[i] = Function()(Vector{a[i]}, Vector{b[i]})[0];
}

template <class Element, class Vector, class Function>
void compare(const void* first, const void* second, void* result, size_t count) {
  const auto* a = static_cast<const Element*>(first);
  const auto* b = static_cast<const Element*>(second);
  auto* y = static_cast<uint8_t*>(result);
  constexpr size_t kLanes = sizeof(Vector) / sizeof(Element);
#pragma GCC unroll 1
  for (; count >= kLanes; count -= kLanes, a += kLanes, b += kLanes, y += kLanes) {
    const auto mask = Function()(load<Vector>(a), load<Vector>(b));
    if constexpr (kLanes == 4) {
      store(y, to_bools(mask));
    } else {
      store(y, mask & 1);
    }
  }
#pragma GCC unroll 1
  for (size_t i = 0; i < count; ++i) y[i] = Function()(a[i], b[i]);
}

template <class Function>
void compare_longs(const void* first, const void* second, void* result, size_t count) {
  const auto* a = static_cast<const int64_t*>(first);
  const auto* b = static_cast<const int64_t*>(second);
  auto* y = static_cast<uint8_t*>(result);
#pragma GCC unroll 1
  for (size_t i = 0; i < count; ++i) y[i] = Function()(a[i], b[i]);
}

struct Minimum {
  f32x4 operator()(f32x4 a, f32x4 b) const { return minimum(a, b); }
  auto operator()(auto a, auto b) const { return a < b ? a : b; }
};
struct Maximum {
  f32x4 operator()(f32x4 a, f32x4 b) const { return maximum(a, b); }
  auto operator()(auto a, auto b) const { return a < b ? b : a; }
};
struct Leak {
  f32x4 operator()(f32x4 x, f32x4 slope) const { return select(x < 0.0F, x * slope, x); }
};

template <class Function>
BinaryLoop for_floats(DType type) {
  if (type == DType::Float32) return arithmetic<float, f32x4, Function>;
  return type == DType::Float64 ? arithmetic<double, f64x2, Function> : nullptr;
}

// For functions whose bits do not depend on whether integers are signed.
template <class Function>
BinaryLoop for_numbers(DType type) {
  if (!is_in(type, kIntegers)) return for_floats<Function>(type);
  switch (size_of(type)) {
    case 1: return arithmetic<uint8_t, u8x16, Function>;
    case 4: return arithmetic<uint32_t, u32x4, Function>;
    case 8: return arithmetic<uint64_t, u64x2, Function>;
    default: return nullptr;
  }
}

template <class Function>
BinaryLoop extreme(DType type) {
  switch (type) {
    case DType::Float32: return arithmetic<float, f32x4, Function>;
    case DType::Uint8: return arithmetic<uint8_t, u8x16, Function>;
    case DType::Int32: return arithmetic<int32_t, i32x4, Function>;
    case DType::Int64: return arithmetic<int64_t, i64x2, Function>;
    default: return nullptr;
  }
}

template <class Function>
BinaryLoop comparison(DType type) {
  switch (type) {
    case DType::Float32: return compare<float, f32x4, Function>;
    case DType::Bool:
    case DType::Uint8: return compare<uint8_t, u8x16, Function>;
    case DType::Int32: return compare<int32_t, i32x4, Function>;
    case DType::Int64: return compare_longs<Function>;
    default: return nullptr;
  }
}

// It loads both elements, since a branch on a mask is hard to predict.
template <class Element>
void choose_elements(const uint8_t* condition, const void* a, const void* b, void* y, size_t first,
                     size_t count) {
#pragma GCC unroll 1
  for (size_t i = first; i < count; ++i) {
    const Element if_set = load<Element>(static_cast<const Element*>(a) + i);
    const Element if_clear = load<Element>(static_cast<const Element*>(b) + i);
    store(static_cast<Element*>(y) + i, condition[i] != 0 ? if_set : if_clear);
  }
}

}  // namespace

BinaryLoop binary_loop(BinaryKind kind, DType type) {
  switch (kind) {
    case BinaryKind::Add: return for_numbers<std::plus<>>(type);
    case BinaryKind::Sub: return for_numbers<std::minus<>>(type);
    case BinaryKind::Mul: return for_numbers<std::multiplies<>>(type);
    case BinaryKind::Div: return for_floats<std::divides<>>(type);
    case BinaryKind::Min: return extreme<Minimum>(type);
    case BinaryKind::Max: return extreme<Maximum>(type);
    case BinaryKind::PRelu:
      return type == DType::Float32 ? arithmetic<float, f32x4, Leak> : nullptr;
    case BinaryKind::And: return arithmetic<uint8_t, u8x16, std::bit_and<>>;
    case BinaryKind::Or: return arithmetic<uint8_t, u8x16, std::bit_or<>>;
    case BinaryKind::Xor: return arithmetic<uint8_t, u8x16, std::bit_xor<>>;
    case BinaryKind::Equal: return comparison<std::equal_to<>>(type);
    case BinaryKind::Less: return comparison<std::less<>>(type);
    case BinaryKind::LessOrEqual: return comparison<std::less_equal<>>(type);
    default: return nullptr;
  }
}

void multiply_add(const float* a, const float* b, const float* c, float* y, size_t count) {
#pragma GCC unroll 1
  for (; count >= 4; count -= 4, a += 4, b += 4, c += 4, y += 4) {
    store(y, load(a) * load(b) + load(c));
  }
  if (count > 0) store_partial(y, load(a) * load(b) + load(c), count);
}

void choose(size_t element_size, const void* condition, const void* a, const void* b, void* y,
            size_t count) {
  const auto* flags = static_cast<const uint8_t*>(condition);
  switch (element_size) {
    case 1: choose_elements<uint8_t>(flags, a, b, y, 0, count); return;
    case 2: choose_elements<uint16_t>(flags, a, b, y, 0, count); return;
    case 8: choose_elements<uint64_t>(flags, a, b, y, 0, count); return;
    case 16: choose_elements<u64x2>(flags, a, b, y, 0, count); return;
    default: break;
  }
  size_t i = 0;
#pragma GCC unroll 1
  for (; i + 4 <= count; i += 4) {
    const i32x4 is_clear = load_widened<uint8_t>(flags + i) == 0;
    const f32x4 if_set = load(static_cast<const float*>(a) + i);
    const f32x4 if_clear = load(static_cast<const float*>(b) + i);
    store(static_cast<float*>(y) + i, select(is_clear, if_clear, if_set));
  }
  choose_elements<uint32_t>(flags, a, b, y, i, count);
}

}  // namespace onnxlet

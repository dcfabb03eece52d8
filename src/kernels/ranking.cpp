#include "kernels/ranking.h"

#include <bit>
#include <cmath>
#include <utility>

#include "core/elements.h"

namespace onnxlet {
namespace {

constexpr uint64_t kSign = uint64_t{1} << 63;

uint64_t real_key(double x) {
  const auto bits = std::bit_cast<int64_t>(x + 0.0);
  return std::isnan(x) ? UINT64_MAX : bits ^ ((bits >> 63) | kSign);
}

// The worst place is at the root.
struct Heap {
  const uint64_t* keys;
  uint64_t flip;
  uint32_t* places;

  bool is_worse(uint32_t a, uint32_t b) const {
    return keys[a] == keys[b] ? a > b : (keys[a] ^ flip) < (keys[b] ^ flip);
  }

  // Puts `place` at `hole`, or as far below it as it belongs.
  [[gnu::noinline]] void sink(uint32_t place, size_t hole, size_t size) const {
    for (size_t child = 2 * hole + 1; child < size; hole = child, child = 2 * hole + 1) {
      if (child + 1 < size && is_worse(places[child + 1], places[child])) ++child;
      if (!is_worse(places[child], place)) break;
      places[hole] = places[child];
    }
    places[hole] = place;
  }
};

}  // namespace

void order_keys(DType type, const void* elements, size_t first, size_t stride, size_t count,
                uint64_t* keys) {
#pragma GCC unroll 1
  for (size_t i = 0; i < count; ++i, first += stride) {
    if (type == DType::Float32) {
      keys[i] = real_key(static_cast<const float*>(elements)[first]);
    } else if (is_integral(type)) {
      keys[i] = load_int(type, elements, first) ^ (type == DType::Uint64 ? 0 : kSign);
    } else {
      keys[i] = real_key(load_double(type, elements, first));
    }
  }
}

void best_places(const uint64_t* keys, size_t count, bool largest, size_t k, uint32_t* places) {
  const uint64_t flip = largest ? 0 : UINT64_MAX;
  const Heap heap{keys, flip, places};
#pragma GCC unroll 1
  for (size_t i = k; i-- > 0;) heap.sink(i, i, k);
  uint64_t worst = keys[places[0]] ^ flip;
#pragma GCC unroll 1
  for (size_t i = k; i < count; ++i) {
    if ((keys[i] ^ flip) <= worst) continue;
    heap.sink(i, 0, k);
    worst = keys[places[0]] ^ flip;
  }
#pragma GCC unroll 1
  while (--k > 0) heap.sink(std::exchange(places[k], places[0]), 0, k);
}

}  // namespace onnxlet

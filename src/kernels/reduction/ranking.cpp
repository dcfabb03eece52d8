#include "kernels/reduction/ranking.h"

#include <bit>
#include <cmath>
#include <utility>

#include "core/elements.h"
#include "kernels/simd/simd.h"

namespace onnxlet {
namespace {

using simd::f32x4;
using simd::i32x4;
using simd::u32x4;

constexpr uint64_t kSign = uint64_t{1} << 63;

uint64_t real_key(double x) {
  const auto bits = std::bit_cast<int64_t>(x + 0.0);
  return std::isnan(x) ? UINT64_MAX : bits ^ ((bits >> 63) | kSign);
}

// 32 bits of a key above a place. The smaller entry is the better one, and no two are equal.
using Entry = uint64_t;

Entry entry_of(uint32_t key, size_t place) { return uint64_t{key} << 32 | place; }

// The same order as real_key's, or the opposite where `flip` is all ones.
ONNXLET_INLINE u32x4 float_keys(f32x4 x, uint32_t flip) {
  const auto bits = simd::as<i32x4>(x + 0.0F);
  return simd::as<u32x4>((bits ^ ((bits >> 31) | INT32_MIN)) | (x != x)) ^ flip;
}

// Puts `entry` at the root of a heap that has its worst entry there, or as far below as it belongs.
[[gnu::noinline]] void sink(Entry entry, Entry* heap, size_t size) {
  size_t hole = 0;
#pragma GCC unroll 1
  for (size_t child = 1; child < size; hole = child, child = 2 * hole + 1) {
    child += static_cast<size_t>(child + 1 < size && heap[child + 1] > heap[child]);
    if (heap[child] < entry) break;
    heap[hole] = heap[child];
  }
  heap[hole] = entry;
}

// Leaves the k best in `heap`, in order. Once the heap is full, most vectors have nothing to add.
void select_floats(const float* x, size_t count, uint32_t flip, size_t k, Entry* heap) {
  std::memset(heap, 0xFF, k * sizeof(Entry));
  // Elements below the bar, once their sign is turned so that larger is better, cannot get in.
  const float sign = flip != 0 ? 1 : -1;
  f32x4 bar = simd::splat(-INFINITY);
#pragma GCC unroll 1
  for (size_t i = 0; i < count; i += 4) {
    const f32x4 values = simd::load(x + i);
    const auto is_below = simd::as<simd::i64x2>(values * sign < bar);
    if ((is_below[0] & is_below[1]) == -1) continue;
    const u32x4 keys = float_keys(values, flip);
#pragma GCC unroll 1
    for (size_t lane = 0; lane < 4 && i + lane < count; ++lane) {
      const Entry entry = entry_of(keys[lane], i + lane);
      if (entry < heap[0]) sink(entry, heap, k);
    }
    if (heap[0] != UINT64_MAX) bar = simd::splat(x[static_cast<uint32_t>(heap[0])] * sign);
  }
#pragma GCC unroll 1
  while (--k > 0) sink(std::exchange(heap[k], heap[0]), heap, k);
}

// By the keys alone, and stable: a radix sort of four passes, which ends where it began.
[[gnu::noinline]] void sort_entries(Entry* entries, Entry* spare, size_t count) {
#pragma GCC unroll 1
  for (unsigned shift = 32; shift < 64; shift += 8, std::swap(entries, spare)) {
    uint32_t starts[257] = {};
#pragma GCC unroll 1
    for (size_t i = 0; i < count; ++i) ++starts[(entries[i] >> shift & 0xFF) + 1];
#pragma GCC unroll 1
    for (size_t digit = 1; digit < 256; ++digit) starts[digit] += starts[digit - 1];
#pragma GCC unroll 1
    for (size_t i = 0; i < count; ++i) spare[starts[entries[i] >> shift & 0xFF]++] = entries[i];
  }
}

uint64_t key_at(DType type, const void* elements, size_t index) {
  if (!is_integral(type)) return real_key(load_double(type, elements, index));
  return load_int(type, elements, index) ^ (type == DType::Uint64 ? 0 : kSign);
}

}  // namespace

void order_keys(DType type, const void* elements, size_t count, uint64_t* keys) {
#pragma GCC unroll 1
  for (size_t i = 0; i < count; ++i) keys[i] = key_at(type, elements, i);
}

void rank_places(DType type, const void* elements, size_t first, size_t stride, size_t count,
                 bool largest, size_t k, uint64_t* scratch) {
  const uint32_t flip = largest ? UINT32_MAX : 0;
  Entry* entries = scratch;
  Entry* spare = scratch + count;
  auto* words = reinterpret_cast<std::byte*>(spare);
  if (type == DType::Float32) {
    const float* x = static_cast<const float*>(elements) + first;
    if (stride != 1) {
#pragma GCC unroll 1
      for (size_t i = 0; i < count; ++i) simd::store(words + 4 * i, x[i * stride]);
      x = reinterpret_cast<const float*>(spare);
    }
    // A heap takes some k log k log(count / k) steps, and the sort a few for each element.
    if (k <= 16 + count / 64) {
      select_floats(x, count, flip, k, entries);
    } else {
#pragma GCC unroll 1
      for (size_t i = 0; i < count; ++i) {
        entries[i] = entry_of(float_keys(simd::load(x + i), flip)[0], i);
      }
      sort_entries(entries, spare, count);
    }
  } else {
    // Keys of 64 bits are sorted by their low halves, and then by their high ones.
#pragma GCC unroll 1
    for (const unsigned shift : {0, 32}) {
#pragma GCC unroll 1
      for (size_t i = 0; i < count; ++i) {
        const size_t place = shift == 0 ? i : static_cast<uint32_t>(entries[i]);
        const uint64_t key = key_at(type, elements, first + place * stride);
        entries[i] = entry_of(static_cast<uint32_t>(key >> shift) ^ flip, place);
      }
      sort_entries(entries, spare, count);
    }
  }
}

}  // namespace onnxlet

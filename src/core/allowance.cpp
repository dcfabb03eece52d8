#include "core/allowance.h"

#include <malloc.h>

#include <cstdlib>

#include "core/buffer.h"
#include "core/error.h"

namespace onnxlet {
namespace {

// Room for what is folded from few bytes, and for the nodes that functions expand to.
constexpr int64_t kFreeMegabytes = 256;
// A node takes some 60 times its bytes, and a 4-bit filter 32 times once it is widened and tiled.
constexpr int64_t kBytesPerFileByte = 128;
// Bounds the time of copies that are dropped again.
constexpr int64_t kTurns = 16;

// The one that is being spent. Allocators take no argument to pass it in.
Allowance* current = nullptr;

void* find_room(size_t bytes) {
  if (void* block = std::malloc(bytes)) return block;
  BufferPool::clear_all();
  return std::malloc(bytes);
}

}  // namespace

void Allowance::spend(uint64_t file_bytes, FunctionRef<void()> work) {
  most_ = (kFreeMegabytes << 20) + kBytesPerFileByte * static_cast<int64_t>(file_bytes);
  current = this;
  try {
    work();
  } catch (...) {
    current = nullptr;
    if (!has_refused_) throw;
    fail(Code::Limit,
         "loading may take at most {} MB plus {} times the size of the model's files, which is {} "
         "bytes. Store what the model expands to in it, or export a smaller one",
         kFreeMegabytes, kBytesPerFileByte, file_bytes);
  }
  current = nullptr;
}

void* Allowance::allocate(size_t bytes) {
  if (!current) return find_room(bytes);
  current->turnover_ += bytes;
  if (current->held_ + bytes > current->most_ || current->turnover_ > kTurns * current->most_) {
    current->has_refused_ = true;
    return nullptr;
  }
  void* block = find_room(bytes);
  current->held_ += static_cast<int64_t>(malloc_usable_size(block));
  return block;
}

void Allowance::free(void* block) {
  if (current) current->held_ -= static_cast<int64_t>(malloc_usable_size(block));
  std::free(block);
}

}  // namespace onnxlet

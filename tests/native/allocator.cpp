#include "allocator.h"

#include <cstring>
#include <new>
#include <optional>

#include "core/allowance.h"

namespace onnxlet {
namespace {

thread_local Shortage* shortage = nullptr;
thread_local int64_t live = 0;
thread_local std::optional<uint8_t> filler;

void* try_allocate(size_t bytes) {
  void* block = shortage && shortage->refuses(bytes) ? nullptr : Allowance::allocate(bytes);
  if (block) ++live;
  if (block && filler) std::memset(block, *filler, bytes);
  return block;
}

void* allocate(size_t bytes) {
  void* block = try_allocate(bytes);
  if (!block) throw std::bad_alloc();
  return block;
}

void release(void* block) {
  if (block) --live;
  Allowance::free(block);
}

}  // namespace

int64_t live_allocations() { return live; }

void fill_new_memory(uint8_t byte) { filler = byte; }

Shortage::Shortage(Rule rule) : rule_(rule) { shortage = this; }

Shortage::~Shortage() { shortage = nullptr; }

bool Shortage::refuses(size_t bytes) {
  const size_t index = count_++;
  return bytes > rule_.most_bytes || index == rule_.first_failure || (rule_.lasts && has_struck());
}

}  // namespace onnxlet

using Nothrow = const std::nothrow_t&;
void* operator new(size_t bytes) { return onnxlet::allocate(bytes); }
void* operator new[](size_t bytes) { return onnxlet::allocate(bytes); }
void* operator new(size_t bytes, Nothrow) noexcept { return onnxlet::try_allocate(bytes); }
void* operator new[](size_t bytes, Nothrow) noexcept { return onnxlet::try_allocate(bytes); }
void operator delete(void* block) noexcept { onnxlet::release(block); }
void operator delete[](void* block) noexcept { onnxlet::release(block); }
void operator delete(void* block, size_t) noexcept { onnxlet::release(block); }
void operator delete[](void* block, size_t) noexcept { onnxlet::release(block); }

// The library's other forms of new and delete call these two.
#include <new>

#include "core/allowance.h"

void* operator new(size_t bytes) {
  void* block = onnxlet::Allowance::allocate(bytes);
  if (!block) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept { onnxlet::Allowance::free(block); }

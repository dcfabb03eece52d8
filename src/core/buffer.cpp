#include "core/buffer.h"

#include <new>

#include "core/error.h"

namespace onnxlet {
namespace {

BufferPool* first_pool = nullptr;

}  // namespace

Buffer::Buffer(uint64_t bytes) {
  constexpr size_t kOverhead = sizeof(Block) + kAlignment + kSlack;
  const auto size = static_cast<size_t>(bytes);
  void* memory =
      bytes < SIZE_MAX - kOverhead ? ::operator new(size + kOverhead, std::nothrow) : nullptr;
  if (!memory) fail(Code::OutOfMemory, "there is no memory left for {} bytes", bytes);
  void* data = static_cast<Block*>(memory) + 1;
  size_t space = size + kAlignment;
  block_ = new (memory) Block{std::align(kAlignment, size, data, space), size};
}

Buffer::Buffer(const Buffer& other) : block_(other.block_) {
  if (block_) ++block_->references;
}

Buffer& Buffer::operator=(Buffer other) noexcept {
  std::swap(block_, other.block_);
  return *this;
}

Buffer::~Buffer() {
  if (!block_ || --block_->references > 0) return;
  if (const auto pool = block_->home.lock()) {
    pool->give_back(block_);
  } else {
    destroy(block_);
  }
}

void Buffer::destroy(Block* block) {
  block->~Block();
  ::operator delete(block);
}

BufferPool::BufferPool() : next_(std::exchange(first_pool, this)), link_(&first_pool) {
  if (next_) next_->link_ = &next_;
}

BufferPool::~BufferPool() {
  clear();
  *link_ = next_;
  if (next_) next_->link_ = link_;
}

Buffer BufferPool::take(uint64_t bytes) {
  if (bytes >= kLargeBytes) {
    // Idle blocks would lie between the large ones, and keep the gaps from merging.
    clear();
    return Buffer(bytes);
  }
  // The tightest fit, and among equals the newest, which is the likeliest to be in cache.
  size_t best = idle_count_;
  uint64_t best_capacity = bytes * 4 + 256;
  for (size_t i = idle_count_; i-- > 0;) {
    const size_t capacity = idle_[i]->capacity;
    if (capacity < bytes || capacity >= best_capacity) continue;
    best = i;
    best_capacity = capacity;
    if (capacity == bytes) break;
  }
  Buffer buffer;
  if (best < idle_count_) {
    buffer.block_ = remove(best);
    buffer.block_->references = 1;
    buffer.block_->was_used = true;
  } else {
    buffer = Buffer(bytes);
    buffer.block_->home = weak_from_this();
  }
  return buffer;
}

void BufferPool::trim() {
  for (size_t i = idle_count_; i-- > 0;) {
    if (!std::exchange(idle_[i]->was_used, false)) Buffer::destroy(remove(i));
  }
}

void BufferPool::clear() {
  while (idle_count_ > 0) Buffer::destroy(idle_[--idle_count_]);
}

void BufferPool::clear_all() {
  for (BufferPool* pool = first_pool; pool; pool = pool->next_) pool->clear();
}

void BufferPool::give_back(Buffer::Block* block) {
  if (idle_count_ == idle_.size()) Buffer::destroy(remove(0));
  idle_[idle_count_++] = block;
}

Buffer::Block* BufferPool::remove(size_t index) {
  Buffer::Block* block = idle_[index];
  --idle_count_;
  for (size_t i = index; i < idle_count_; ++i) idle_[i] = idle_[i + 1];
  return block;
}

}  // namespace onnxlet

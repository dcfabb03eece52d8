// Blocks of memory, and the pool that lets one run reuse those of the last.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace onnxlet {

class BufferPool;

// A counted reference to an uninitialised block. Only the calling thread may copy or drop one.
class Buffer {
 public:
  static constexpr size_t kAlignment = 64;
  // Kernels may read, but not write, this many bytes past the size that was asked for.
  static constexpr size_t kSlack = 64;

  Buffer() = default;
  explicit Buffer(uint64_t bytes);
  Buffer(const Buffer& other);
  Buffer(Buffer&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
  Buffer& operator=(Buffer other) noexcept;
  ~Buffer();

  explicit operator bool() const { return block_ != nullptr; }
  template <class T = std::byte>
  T* data() const {
    return block_ ? static_cast<T*>(block_->data) : nullptr;
  }
  size_t capacity() const { return block_ ? block_->capacity : 0; }
  bool is_unique() const { return block_ && block_->references == 1; }

 private:
  friend class BufferPool;
  struct Block {
    void* data;
    size_t capacity;
    size_t references = 1;
    std::weak_ptr<BufferPool> home{};
    bool was_used = true;
  };
  static void destroy(Block* block);

  Block* block_ = nullptr;
};

// Buffers taken from a pool go back to it when they are dropped, and may outlive it.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
 public:
  // A block of this size is never kept idle: it goes back to the heap at its last use. There it
  // merges with its neighbours, so the same memory can hold tensors of other sizes.
  static constexpr size_t kLargeBytes = 16 << 20;

  BufferPool();
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;
  ~BufferPool();

  Buffer take(uint64_t bytes);

  // Frees the idle blocks that were not taken since the last call.
  void trim();

  // Frees all idle blocks.
  void clear();
  // The same in every pool, for when memory has run out.
  static void clear_all();

 private:
  friend class Buffer;
  void give_back(Buffer::Block* block);
  Buffer::Block* remove(size_t index);

  // Oldest first. The bound keeps the search short, and a Loop whose shapes grow from hoarding.
  std::array<Buffer::Block*, 64> idle_{};
  size_t idle_count_ = 0;
  // The list of all pools: the next one, and the pointer to this one.
  BufferPool* next_;
  BufferPool** link_;
};

}  // namespace onnxlet

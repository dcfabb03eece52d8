// What a computation may draw on: threads and scratch memory.
#pragma once

#include <memory>

#include "core/buffer.h"
#include "core/thread_pool.h"

namespace onnxlet {

class Workspace {
 public:
  explicit Workspace(ThreadPool& threads);

  size_t threads() const { return threads_->size(); }

  // Results must not depend on the thread count: split the outputs, never a sum.
  void parallel_for(size_t tasks, Task task) { threads_->run(tasks, task); }

  // The same over the ranges of [0, count) that start at each multiple of `grain`.
  void parallel_ranges(size_t count, size_t grain,
                       FunctionRef<void(size_t begin, size_t end, size_t thread)> task);

  // Uninitialised memory, which goes back to the pool when it is dropped.
  Buffer borrow(uint64_t bytes) { return pool_->take(bytes); }

  BufferPool& pool() { return *pool_; }

 private:
  ThreadPool* threads_;
  std::shared_ptr<BufferPool> pool_;
};

}  // namespace onnxlet

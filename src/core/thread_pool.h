// Threads that each take a stretch of the tasks, and then help with the others'.
#pragma once

#include <cstddef>
#include <memory>

#include "core/function_ref.h"

namespace onnxlet {

// A task's index, and that of the thread which runs it. It must not throw or allocate.
using Task = FunctionRef<void(size_t task, size_t thread)>;

class ThreadPool {
 public:
  // The calling thread counts as one. Where it may not block, as in a page, it waits by spinning.
  explicit ThreadPool(size_t threads = 1, bool may_block = true);
  ~ThreadPool();

  size_t size() const { return size_; }

  // Returns when all tasks are done. A call from within a task is not allowed.
  void run(size_t tasks, Task task);

  // What each of the other threads does, numbered from 1, for the life of the pool. Natively the
  // pool starts them. In wasm the host does, and `run` never waits for one that is yet to come.
  void work(size_t thread);

  // For a thread whose task has trapped: makes `run` trap too, rather than wait for ever.
  void abandon_task();

 private:
  struct Workers;
  size_t size_ = 1;
  std::unique_ptr<Workers> workers_;
};

}  // namespace onnxlet

// Threads that take tasks from a shared counter.
#pragma once

#include <cstddef>
#include <memory>

#include "core/function_ref.h"

namespace onnxlet {

// A task's index, and that of the thread which runs it. It must not throw or allocate.
using Task = FunctionRef<void(size_t task, size_t thread)>;

class ThreadPool {
 public:
  // The calling thread counts as one. A build without shared memory has no others.
  explicit ThreadPool(size_t threads = 1);
  ~ThreadPool();

  size_t size() const { return size_; }

  // Returns when all tasks are done. A call from within a task is not allowed.
  void run(size_t tasks, Task task);

 private:
  struct Workers;
  size_t size_ = 1;
  std::unique_ptr<Workers> workers_;
};

}  // namespace onnxlet

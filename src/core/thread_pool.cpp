#include "core/thread_pool.h"

namespace onnxlet {

struct ThreadPool::Workers {};

ThreadPool::ThreadPool(size_t /*threads*/) {}

ThreadPool::~ThreadPool() = default;

void ThreadPool::run(size_t tasks, Task task) {
  for (size_t i = 0; i < tasks; ++i) task(i, 0);
}

}  // namespace onnxlet

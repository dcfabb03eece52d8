#include "core/thread_pool.h"

#include <atomic>
#include <cstdint>
#include <vector>

#ifndef __wasm__
#include <thread>
#endif

namespace onnxlet {
namespace {

// Looks at a counter before a thread sleeps on it: some 100 us, which bridges the gap between two
// nodes. Waking a thread takes about as long.
constexpr int kSpins = 1 << 17;

// A number that threads can wait on. It has a cache line to itself.
class alignas(64) Counter {
 public:
  std::atomic<uint32_t> value = 0;

  // It may return early.
  void wait_while(uint32_t seen) {
    for (int i = 0; i < kSpins; ++i) {
      if (value.load(std::memory_order_relaxed) != seen) return;
    }
    ++sleepers_;
#ifdef __wasm__
    __builtin_wasm_memory_atomic_wait32(reinterpret_cast<int*>(&value), static_cast<int>(seen), -1);
#else
    value.wait(seen);
#endif
    --sleepers_;
  }

  void wake() {
    if (sleepers_ == 0) return;
#ifdef __wasm__
    __builtin_wasm_memory_atomic_notify(reinterpret_cast<int*>(&value), UINT32_MAX);
#else
    value.notify_all();
#endif
  }

 private:
  std::atomic<uint32_t> sleepers_ = 0;
};

// The tasks that one thread starts with. They are neighbours, and so the thread tends to read what
// it wrote itself in the node before, from its own cache.
struct alignas(64) Share {
  std::atomic<size_t> next = 0;
  size_t end = 0;
};

}  // namespace

struct ThreadPool::Workers {
  explicit Workers(size_t threads) : shares(threads) {}

  // A run cannot end while a claimed task is unfinished, so `task` and `shares` hold still for a
  // thread that has made a claim, however late it comes.
  void take_tasks(size_t thread) {
    uint32_t left = unclaimed.value;
    while (left > 0 && !is_closing) {
      if (!unclaimed.value.compare_exchange_weak(left, left - 1)) continue;
      (*task)(pick(thread), thread);
      finish_task();
      left = unclaimed.value;
    }
  }

  // From the thread's own share, or else another's. A claim means that some share has one left.
  size_t pick(size_t owner) {
    for (;; owner = (owner + 1) % shares.size()) {
      const size_t index = shares[owner].next++;
      if (index < shares[owner].end) return index;
    }
  }

  void finish_task() {
    if (--unfinished.value == 0) unfinished.wake();
  }

  Counter unclaimed;
  Counter unfinished;
  const Task* task = nullptr;
  std::vector<Share> shares;
  bool may_block = true;
  std::atomic<bool> has_trapped = false;
  std::atomic<bool> is_closing = false;
#ifndef __wasm__
  std::vector<std::jthread> threads;
#endif
};

ThreadPool::ThreadPool(size_t threads, bool may_block) {
  if (threads <= 1) return;
  size_ = threads;
  workers_ = std::make_unique<Workers>(threads);
  workers_->may_block = may_block;
#ifndef __wasm__
  for (size_t i = 1; i < threads; ++i) workers_->threads.emplace_back([this, i] { work(i); });
#endif
}

ThreadPool::~ThreadPool() {
  if (!workers_) return;
  workers_->is_closing = true;
  workers_->unclaimed.value = 1;
  workers_->unclaimed.wake();
#ifndef __wasm__
  workers_->threads.clear();
#endif
}

void ThreadPool::run(size_t tasks, Task task) {
  if (!workers_ || tasks <= 1) {
    for (size_t i = 0; i < tasks; ++i) task(i, 0);
    return;
  }
  Workers& workers = *workers_;
  workers.task = &task;
  for (size_t i = 0, first = 0; i < size_; ++i) {
    workers.shares[i].next = first;
    first += (tasks + size_ - 1 - i) / size_;
    workers.shares[i].end = first;
  }
  workers.unfinished.value = tasks;
  workers.unclaimed.value = tasks;
  workers.unclaimed.wake();
  workers.take_tasks(0);
  while (const uint32_t left = workers.unfinished.value) {
    if (workers.may_block) workers.unfinished.wait_while(left);
  }
  if (workers.has_trapped) __builtin_trap();
}

void ThreadPool::work(size_t thread) {
  Workers& workers = *workers_;
  while (!workers.is_closing) {
    workers.take_tasks(thread);
    workers.unclaimed.wait_while(0);
  }
}

void ThreadPool::abandon_task() {
  workers_->has_trapped = true;
  workers_->finish_task();
}

}  // namespace onnxlet

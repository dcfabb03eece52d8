#include "core/thread_pool.h"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace onnxlet {
namespace {

// In wasm, JavaScript starts a pool's threads; tests/api/bridge/threads.test.js covers those.
#ifndef __wasm__

// The counts are plain memory, so TSan also checks that a run is ordered after the last one.
TEST(ThreadPool, RunsEachTaskOnceOnAThreadOfItsOwn) {
  for (const size_t size : {1, 2, 5}) {
    ThreadPool pool(size);
    std::vector<size_t> by_task(40);
    std::vector<size_t> by_thread(size);
    std::vector<size_t> expected(by_task.size());
    for (size_t round = 0; round < 300; ++round) {
      const size_t tasks = round * 7 % (by_task.size() + 1);
      pool.run(tasks, [&](size_t task, size_t thread) {
        ++by_task[task];
        ++by_thread[thread];
      });
      for (size_t task = 0; task < tasks; ++task) ++expected[task];
      ASSERT_EQ(by_task, expected);
    }
    EXPECT_EQ(std::reduce(by_thread.begin(), by_thread.end()),
              std::reduce(expected.begin(), expected.end()));
  }
}

TEST(ThreadPool, EndsWhileItsThreadsStartOrWork) {
  for (size_t tasks = 0; tasks < 30; ++tasks) {
    std::vector<int> done(tasks);
    ThreadPool(3).run(tasks, [&](size_t task, size_t /*thread*/) { done[task] = 1; });
    EXPECT_EQ(done, std::vector<int>(tasks, 1));
  }
}

#endif

}  // namespace
}  // namespace onnxlet

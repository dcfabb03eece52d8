#include "core/workspace.h"

#include <algorithm>

namespace onnxlet {

Workspace::Workspace(ThreadPool& threads)
    : threads_(&threads), pool_(std::make_shared<BufferPool>()) {}

void Workspace::parallel_ranges(size_t count, size_t grain,
                                FunctionRef<void(size_t, size_t, size_t)> task) {
  grain = std::max<size_t>(grain, 1);
  parallel_for(count / grain + (count % grain != 0 ? 1 : 0), [&](size_t index, size_t thread) {
    const size_t begin = index * grain;
    task(begin, begin + std::min(grain, count - begin), thread);
  });
}

}  // namespace onnxlet

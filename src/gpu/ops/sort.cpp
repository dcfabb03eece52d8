#include "gpu/ops/sort.h"

#include <bit>

namespace onnxlet::gpu {
namespace {

constexpr size_t kThreads = 256;
constexpr size_t kGroupEntries = 1024;  // of shaders/sort.wgsl

}  // namespace

// Workgroups sort blocks into runs. Those are merged in pairs, and none is longer than `kept`.
DeviceTensor sort_entries(EncodeCall& call, Dispatch& keys, size_t lines, size_t length,
                          size_t kept) {
  const size_t block = std::bit_ceil(std::min(length, kGroupEntries));
  size_t runs = divide_up(length, block);
  size_t width = std::min(block, kept);
  const auto room = [&] {
    return call.temporary(DType::Uint64,
                          {static_cast<int64_t>(lines * runs), static_cast<int64_t>(width)});
  };
  DeviceTensor sorted = room();
  keys.write("sorted", sorted)
      .set("lines", lines)
      .set("length", length)
      .set("block", block)
      .set("runs", runs)
      .set("width", width)
      .groups(divide_up(lines * runs, kGroupEntries / block), kThreads);
  while (runs > 1) {
    Dispatch merge(call, "merge");
    merge.read("x", sorted).set("x_runs", runs).set("x_width", width);
    runs = divide_up(runs, 2);
    width = std::min(2 * width, kept);
    sorted = room();
    merge.write("y", sorted).set("runs", runs).set("width", width).each(sorted.size());
  }
  return sorted;
}

}  // namespace onnxlet::gpu

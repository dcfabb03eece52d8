#include "kernels/elementwise/broadcast.h"

#include <algorithm>

#include "kernels/simd/simd.h"

namespace onnxlet {
namespace {

using namespace simd;

// For all expanded operands together. It leaves half of a first-level cache to the others.
constexpr size_t kScratchBytes = 16384;
constexpr size_t kLargestExpandedBlock = 1024;
constexpr size_t kVectorBytes = 16;

// A vector full of the element at `source`.
ONNXLET_INLINE i32x4 repeated(const std::byte* source, size_t size) {
  if (size == 4) return splat(load<int32_t>(source));
  if (size == 8) return as<i32x4>(i64x2{} + load<int64_t>(source));
  if (size == 1) return as<i32x4>(u8x16{} + load<uint8_t>(source));
  if (size == 2) return as<i32x4>(u16x8{} + load<uint16_t>(source));
  return load<i32x4>(source);
}

}  // namespace

[[gnu::cold]] Broadcaster::Broadcaster(const Shape& result, std::span<const Operand> operands)
    : operand_count_(operands.size()) {
  const auto all = static_cast<uint16_t>((1U << operand_count_) - 1);
  dims_[0] = 1;
  varying_[0] = all;
  uint16_t dense = all;
  for (size_t back = 1; back <= result.size(); ++back) {
    const auto dim = static_cast<size_t>(result[result.size() - back]);
    if (dim == 0) return;
    if (dim == 1) continue;
    uint16_t varying = 0;
    for (size_t i = 0; i < operand_count_; ++i) {
      const Shape& shape = *operands[i].shape;
      if (back <= shape.size() && shape[shape.size() - back] != 1) varying |= 1U << i;
    }
    if (rank_ == 0 || varying != varying_[rank_ - 1]) {
      dims_[rank_] = 1;
      varying_[rank_++] = varying;
    }
    dims_[rank_ - 1] *= dim;
    dense &= varying;
  }
  rank_ = std::max<size_t>(rank_, 1);

  size_t scratch_per_element = 1;
  for (size_t i = 0; i < operand_count_; ++i) {
    element_sizes_[i] = static_cast<uint8_t>(operands[i].element_size);
    if ((dense >> i & 1) == 0) scratch_per_element += operands[i].element_size;
  }
  const size_t block =
      dense == all ? kElementsPerTask
                   : std::min(kLargestExpandedBlock, kScratchBytes / scratch_per_element / 16 * 16);
  while (split_ + 1 < rank_ && dims_[split_] <= block / inner_) {
    expanded_ |= all & ~varying_[split_];
    inner_ *= dims_[split_++];
  }
  step_ = std::min(dims_[split_], block / inner_);
  if (step_ > 1) expanded_ |= all & ~varying_[split_];
  steps_ = (dims_[split_] + step_ - 1) / step_;
  blocks_ = steps_;
  for (size_t axis = split_ + 1; axis < rank_; ++axis) blocks_ *= dims_[axis];
}

void Broadcaster::operator()(const void* const* operands, Workspace& workspace, Visit visit) const {
  if (blocks_ == 0) return;
  if (blocks_ == 1 || workspace.threads() == 1) {
    visit_blocks(operands, 0, blocks_, 0, visit);
    return;
  }
  workspace.parallel_ranges(blocks_, kElementsPerTask / (step_ * inner_),
                            [&](size_t begin, size_t end, size_t thread) {
                              visit_blocks(operands, begin, end, thread, visit);
                            });
}

[[gnu::noinline]] void Broadcaster::visit_blocks(const void* const* operands, size_t begin,
                                                 size_t end, size_t thread, Visit visit) const {
  alignas(16) std::byte scratch[kScratchBytes + 2 * kVectorBytes * kMostOperands];
  // A scalar or a row is expanded once, and serves every block that reads the same elements.
  struct {
    const std::byte* source;
    size_t positions;
  } held[kMostOperands];
  Block block;
  block.thread = thread;
  for (size_t index = begin; index < end; ++index) {
    const size_t outer = index / steps_;
    const size_t start = index % steps_ * step_;
    const size_t positions = std::min(step_, dims_[split_] - start);
    block.first = (outer * dims_[split_] + start) * inner_;
    block.count = positions * inner_;
    std::byte* slot = scratch;
    for (size_t i = 0; i < operand_count_; ++i) {
      const auto* source = static_cast<const std::byte*>(operands[i]);
      size_t stride = element_sizes_[i];
      for (size_t axis = 0, rest = outer; axis < rank_; ++axis) {
        size_t position = axis == split_ ? start : 0;
        if (axis > split_) {
          position = rest % dims_[axis];
          rest /= dims_[axis];
        }
        if (!varies(i, axis)) continue;
        source += position * stride;
        stride *= dims_[axis];
      }
      block.operands[i] = source;
      if ((expanded_ >> i & 1) == 0) continue;
      if (index == begin || held[i].source != source || held[i].positions < positions) {
        expand(i, split_, positions, source, slot);
        held[i] = {source, positions};
      }
      block.operands[i] = slot;
      slot += (step_ * inner_ * element_sizes_[i] / kVectorBytes + 2) * kVectorBytes;
    }
    visit(block);
  }
}

// Writes `count` positions along `axis`, and up to a vector more.
void Broadcaster::expand(size_t operand, size_t axis, size_t count, const std::byte* source,
                         std::byte* target) const {
  const size_t size = element_sizes_[operand];
  const size_t positions = axis == 0 ? 1 : count;
  size_t target_stride = axis == 0 ? size * count : size;
  size_t source_stride = varies(operand, axis) ? size : 0;
  for (size_t inner = 0; inner < axis; ++inner) {
    target_stride *= dims_[inner];
    if (varies(operand, inner)) source_stride *= dims_[inner];
  }
  const bool is_row = varies(operand, 0);
  for (size_t i = 0; i < positions; ++i, source += source_stride, target += target_stride) {
    if (axis > 1) {
      expand(operand, axis - 1, dims_[axis - 1], source, target);
    } else if (is_row) {
#pragma GCC unroll 1
      for (size_t at = 0; at < target_stride; at += kVectorBytes) {
        store(target + at, load<i32x4>(source + at));
      }
    } else {
      const i32x4 element = repeated(source, size);
#pragma GCC unroll 1
      for (size_t at = 0; at < target_stride; at += kVectorBytes) store(target + at, element);
    }
  }
}

}  // namespace onnxlet

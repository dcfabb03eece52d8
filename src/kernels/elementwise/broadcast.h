// The one broadcaster. It shows an elementwise loop its operands as dense arrays, block by block,
// so that no loop needs a form for scalars, rows or columns.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/shape.h"
#include "core/workspace.h"

namespace onnxlet {

// Elementwise work is split among threads in pieces of about this many elements.
inline constexpr size_t kElementsPerTask = 32768;

class Broadcaster {
 public:
  static constexpr size_t kMostOperands = 16;

  struct Operand {
    const Shape* shape;   // must broadcast to the result
    size_t element_size;  // 1, 2, 4, 8 or 16
  };

  // What goes with the result's elements from `first` on. Arrays may be over-read by a vector.
  struct Block {
    const float* floats(size_t index) const { return static_cast<const float*>(operands[index]); }

    const void* operands[kMostOperands];
    size_t first;
    size_t count;
    size_t thread;
  };
  using Visit = FunctionRef<void(const Block&)>;

  Broadcaster() = default;
  Broadcaster(const Shape& result, std::span<const Operand> operands);

  void operator()(const void* const* operands, Workspace& workspace, Visit visit) const;

 private:
  bool varies(size_t operand, size_t axis) const { return (varying_[axis] >> operand & 1) != 0; }
  void visit_blocks(const void* const* operands, size_t begin, size_t end, size_t thread,
                    Visit visit) const;
  void expand(size_t operand, size_t axis, size_t count, const std::byte* source,
              std::byte* target) const;

  // The result's axes, innermost first. Neighbours along which the same operands vary are merged.
  size_t rank_ = 0;
  size_t dims_[kMaxRank];
  uint16_t varying_[kMaxRank];  // a bit for each operand

  size_t operand_count_ = 0;
  uint8_t element_sizes_[kMostOperands];
  uint16_t expanded_ = 0;  // the operands whose part of a block is not dense as it lies

  // A block is up to `step_` positions along axis `split_`, each of `inner_` elements.
  size_t split_ = 0;
  size_t step_ = 0;
  size_t inner_ = 1;
  size_t steps_ = 0;  // blocks along that axis
  size_t blocks_ = 0;
};

}  // namespace onnxlet

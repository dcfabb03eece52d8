#include "kernels/gemm/blocking.h"

#include "kernels/gemm/microkernel.h"

namespace onnxlet {
namespace {

// A block's part of B stays in the second-level cache while rows of A pass by. With 128-bit vectors
// that cache keeps up, so sums are never split.
constexpr size_t kCachedFloats = 48 * 1024;

constexpr size_t kTasksPerThread = 8;

// Where part `index` of `parts` begins. All but the last are whole steps.
size_t boundary(size_t count, size_t step, size_t index, size_t parts) {
  const auto steps = static_cast<size_t>(uint64_t{divide_up(count, step)} * index / parts);
  return std::min(count, steps * step);
}

size_t column_step(size_t rows) {
  return rows <= kMostStreamedRows ? 4 * kPanelWidth : 2 * kPanelWidth;
}

}  // namespace

Blocking::Blocking(size_t rows, size_t depth, size_t columns, size_t threads)
    : rows_(rows), columns_(columns) {
  if (rows == 0 || columns == 0) return;
  const size_t step = column_step(rows);
  const size_t steps = divide_up(columns, step);
  row_blocks_ = 1;
  // A row or two read B once, so nothing need stay in the cache.
  column_blocks_ = rows <= kMostStreamedRows
                       ? 1
                       : divide_up(steps, std::max<size_t>(kCachedFloats / step / (depth + 1), 1));
  if (threads == 1) return;

  // Few rows take as long as loading B does.
  const uint64_t work = uint64_t{std::max<size_t>(rows, 4)} * columns * (depth + 4);
  auto tasks =
      static_cast<size_t>(std::min<uint64_t>(work / kLeastTaskWork, threads * kTasksPerThread));
  if (tasks < 2) return;
  if (tasks > threads) tasks -= tasks % threads;
  // Split by rows, a thread reads all of B but keeps its part of A and C from node to node.
  if (rows < kTileRows * threads ||
      uint64_t{depth} * columns > rows * (uint64_t{depth} + columns)) {
    column_blocks_ = std::min(round_up(std::max(column_blocks_, tasks), threads), steps);
  }
  row_blocks_ = std::min(divide_up(tasks, column_blocks_), divide_up(rows, 2 * kTileRows));
  if (row_blocks_ > threads) row_blocks_ -= row_blocks_ % threads;
}

Block Blocking::operator[](size_t index) const {
  if (count() == 1) return {0, rows_, 0, columns_};
  const size_t down = index / column_blocks_;
  const size_t across = index % column_blocks_;
  const size_t step = column_step(rows_);
  const size_t row = boundary(rows_, kTileRows, down, row_blocks_);
  const size_t column = boundary(columns_, step, across, column_blocks_);
  return {row, boundary(rows_, kTileRows, down + 1, row_blocks_) - row, column,
          boundary(columns_, step, across + 1, column_blocks_) - column};
}

}  // namespace onnxlet

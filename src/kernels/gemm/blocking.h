// Cuts a matrix product into blocks of C that suit the cache and keep every thread busy.
#pragma once

#include <cstddef>
#include <cstdint>

namespace onnxlet {

// Multiply-adds that repay handing a task to another thread.
inline constexpr uint64_t kLeastTaskWork = 200'000;

struct Block {
  size_t row;
  size_t rows;
  size_t column;  // starts a panel
  size_t columns;
};

class Blocking {
 public:
  Blocking(size_t rows, size_t depth, size_t columns, size_t threads);

  size_t count() const { return row_blocks_ * column_blocks_; }
  Block operator[](size_t index) const;

 private:
  size_t rows_;
  size_t columns_;
  size_t row_blocks_ = 0;
  size_t column_blocks_ = 0;
};

}  // namespace onnxlet

// Bounds the memory that loading may hold and copy, by the size of the model's files.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/function_ref.h"

namespace onnxlet {

class Allowance {
 public:
  // What `work` allocates and does not free adds to what earlier calls have left. An allocation
  // that would take the sum past the bound fails, and the error that comes of it is a Limit.
  void spend(uint64_t file_bytes, FunctionRef<void()> work);

  // The program's operator new and operator delete are to call these. An allocation gives null only
  // after all pools have given up their idle blocks, or if it is past the bound.
  static void* allocate(size_t bytes);
  static void free(void* block);

 private:
  int64_t held_ = 0;
  int64_t turnover_ = 0;  // all that was asked for, freed or not
  int64_t most_ = 0;
  bool has_refused_ = false;
};

}  // namespace onnxlet

// Cutting tensors into parts along an axis and joining them, for loops and sequences. All element
// types are taken, the packed ones too.
#pragma once

#include <vector>

#include "core/tensor.h"
#include "core/workspace.h"

namespace onnxlet {

// An uninitialised tensor from the pool.
Tensor new_tensor(DType type, const Shape& shape, Workspace& workspace);

// A copy of `length` positions of an axis.
Tensor cut_part(const Tensor& whole, size_t axis, size_t start, size_t length,
                Workspace& workspace);

// A copy of one position, without the axis.
Tensor cut_layer(const Tensor& whole, size_t axis, size_t position, Workspace& workspace);

// Fills as many positions of the axis as `part` has elements for. Strings still point into `part`.
void put_part(const Tensor& part, Tensor& whole, size_t axis, size_t start);

// Gathers tensors of one type and shape along a new axis, in time linear in their number.
class Stack {
 public:
  // The layer stands for those of a stack that stays empty.
  explicit Stack(const Tensor& expected_layer);
  Stack(const Stack&);
  ~Stack();

  void push(const Tensor& layer, Workspace& workspace);
  Tensor finish(int64_t axis, bool is_reversed, Workspace& workspace) const;

 private:
  Tensor layer_;    // a placeholder
  Tensor storage_;  // flat, with room to grow
  size_t count_ = 0;
  std::vector<Tensor> string_owners_;
};

}  // namespace onnxlet

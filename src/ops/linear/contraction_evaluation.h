// The copies and matrix products that make up a contraction, on any device.
#pragma once

#include "ops/linear/contraction.h"

namespace onnxlet {

// Takes the operands from left to right, two at a time. A Device has a type `Array` of dense
// tensors, and the functions `shape_of`, `copy`, `multiply` and `one` that are called here.
template <class Device>
class Contraction::Evaluation {
 public:
  using Array = Device::Array;

  Evaluation(const Contraction& plan, Device device) : plan_(plan), device_(device) {}

  Array run(std::span<const Array> tensors) {
    Shape result_labels;
    for (size_t i = 0; i < plan_.result_shape_.size(); ++i) {
      result_labels.push_back(static_cast<int64_t>(i));
      ++uses_[i];
    }
    for (size_t i = 0; i < tensors.size(); ++i) tally(view(tensors[i], plan_.labels_[i]), 1);
    Operand product;
    for (size_t i = 0; i < tensors.size(); ++i) {
      const Operand next = sum_unshared(view(tensors[i], plan_.labels_[i]));
      product = i == 0 ? next : multiply(product, next);
    }
    return gather(product, result_labels);
  }

 private:
  // It lacks the labels whose stride is 0. That of a diagonal is the sum of its axes' strides.
  struct Operand {
    Array tensor;
    uint32_t strides[kMostLabels] = {};
  };

  static Operand view(const Array& tensor, const Shape& labels) {
    Operand operand{tensor};
    const Shape strides = Device::shape_of(tensor).strides();
    for (size_t axis = 0; axis < labels.size(); ++axis) {
      if (Device::shape_of(tensor)[axis] > 1) operand.strides[labels[axis]] += strides[axis];
    }
    return operand;
  }

  void tally(const Operand& operand, int change) {
    for (size_t label = 0; label < kMostLabels; ++label) {
      if (operand.strides[label] != 0) uses_[label] += change;
    }
  }

  Shape dims_of(const Shape& labels) const {
    Shape dims;
    for (const int64_t label : labels) dims.push_back(plan_.sizes_[label]);
    return dims;
  }

  static Shape joined(Shape first, const Shape& second, const Shape& third) {
    first.append(second);
    first.append(third);
    return first;
  }

  Shape strides_of(const Operand& operand, const Shape& labels) const {
    Shape strides;
    for (const int64_t label : labels) strides.push_back(operand.strides[label]);
    return strides;
  }

  bool lies_in_order(const Operand& operand, const Shape& labels) const {
    const Shape dims = dims_of(labels);
    return strides_of(operand, labels) == broadcast_strides(dims, dims);
  }

  // A dense tensor with these axes.
  Array gather(const Operand& operand, const Shape& labels) const {
    const Shape dims = dims_of(labels);
    if (lies_in_order(operand, labels)) return operand.tensor.reshaped(dims);
    return device_.copy(operand.tensor, dims, strides_of(operand, labels));
  }

  // The same with each group of labels as one axis.
  Array matrices(const Operand& operand, const Shape& batch, const Shape& rows,
                 const Shape& columns) const {
    const auto size = [&](const Shape& group) {
      return static_cast<int64_t>(dims_of(group).count());
    };
    return gather(operand, joined(batch, rows, columns))
        .reshaped({size(batch), size(rows), size(columns)});
  }

  // Sums over the labels that nothing else has, as a product with ones.
  Operand sum_unshared(const Operand& operand) {
    for (size_t label = 0; label < kMostLabels; ++label) {
      if (operand.strides[label] == 0 || uses_[label] > 1) continue;
      return multiply({device_.one(operand.tensor)}, operand);
    }
    return operand;
  }

  // Sums over the labels that nothing but the two has.
  Operand multiply(const Operand& a, const Operand& b) {
    tally(a, -1);
    tally(b, -1);
    Shape batch;
    Shape rows;
    Shape depth;
    Shape columns;
    for (size_t label = 0; label < kMostLabels; ++label) {
      const bool in_a = a.strides[label] != 0;
      const bool in_b = b.strides[label] != 0;
      if (!in_a && !in_b) continue;
      Shape& group = uses_[label] == 0 ? depth : !in_a ? columns : !in_b ? rows : batch;
      group.push_back(static_cast<int64_t>(label));
    }
    const bool transposes_b = lies_in_order(b, joined(batch, columns, depth));
    const Array right =
        transposes_b ? matrices(b, batch, columns, depth) : matrices(b, batch, depth, columns);
    const Array result = device_.multiply(matrices(a, batch, rows, depth), right, transposes_b);
    const Shape labels = joined(batch, rows, columns);
    const Operand product = view(result.reshaped(dims_of(labels)), labels);
    tally(product, 1);
    return product;
  }

  const Contraction& plan_;
  Device device_;
  int uses_[kMostLabels] = {};  // by the result, and by the operands that are left
};

}  // namespace onnxlet

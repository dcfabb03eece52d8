#include "ops/linear/contraction.h"

#include <algorithm>

#include "core/error.h"
#include "kernels/movement/strided_copy.h"
#include "ops/elementwise/elementwise.h"
#include "ops/linear/matmul.h"

namespace onnxlet {
namespace {

constexpr size_t kMostLabels = 52 + kMaxRank;

std::string parse_term(std::string_view text, std::string_view equation) {
  std::string term;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_ellipsis = text.substr(i, 3) == "..." && term.find('.') == std::string::npos;
    const int letter = text[i] | 0x20;
    require(is_ellipsis || (letter >= 'a' && letter <= 'z'), "the equation \"{}\" is malformed",
            equation);
    term += text[i];
    if (is_ellipsis) i += 2;
  }
  return term;
}

// The ellipsis, and then the letters that appear once, in ASCII's order.
std::string implied_result(std::string_view inputs) {
  std::string term = ".";
  for (char letter = 'A'; letter <= 'z'; ++letter) {
    if (std::ranges::count(inputs, letter) == 1) term += letter;
  }
  return term;
}

// The axes of an ellipsis get labels that count down to 1, so that they line up from the right.
std::string spelled_out(const std::string& term, size_t ellipsis_rank) {
  std::string labels;
  for (const char label : term) {
    if (label != '.') labels += label;
    for (size_t i = label == '.' ? ellipsis_rank : 0; i > 0; --i) labels += static_cast<char>(i);
  }
  return labels;
}

}  // namespace

Contraction::Contraction(std::string_view equation) {
  std::string text(equation);
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  const std::string_view inputs = std::string_view(text).substr(0, arrow);
  for (size_t begin = 0, end = 0; begin <= inputs.size(); begin = end + 1) {
    end = std::min(inputs.find(',', begin), inputs.size());
    terms_.push_back(parse_term(inputs.substr(begin, end - begin), equation));
  }
  result_term_ = arrow == std::string::npos ? implied_result(inputs)
                                            : parse_term(text.substr(arrow + 2), equation);
  for (const char label : result_term_) {
    require(label == '.' || (inputs.find(label) != std::string::npos &&
                             std::ranges::count(result_term_, label) == 1),
            "the result of \"{}\" repeats a label, or has one that no input has", equation);
  }
}

Shape Contraction::plan(std::span<const Shape> shapes) {
  std::vector<std::string> spelled;
  size_t widest = 0;
  for (size_t i = 0; i < terms_.size(); ++i) {
    const size_t rank = shapes[i].size();
    const size_t spare = rank + 1 - std::min(terms_[i].size(), rank + 1);
    spelled.push_back(spelled_out(terms_[i], spare));
    require(spelled[i].size() == rank, "input {} has shape {}, which does not fit the equation", i,
            shapes[i]);
    if (terms_[i].find('.') != std::string::npos) widest = std::max(widest, spare);
  }
  std::string names = spelled_out(result_term_, widest);
  const size_t result_rank = names.size();
  sizes_.assign(kMostLabels, 1);
  labels_.clear();
  for (size_t i = 0; i < terms_.size(); ++i) {
    Shape& labels = labels_.emplace_back();
    for (size_t axis = 0; axis < shapes[i].size(); ++axis) {
      const char name = spelled[i][axis];
      const size_t label = std::min(names.find(name), names.size());
      if (label == names.size()) names += name;
      labels.push_back(static_cast<int64_t>(label));
      // A size of 1 broadcasts between operands, but not along a diagonal.
      const int64_t size = shapes[i][axis];
      require((size == 1 || sizes_[label] == 1 || size == sizes_[label]) &&
                  size == shapes[i][spelled[i].find(name)],
              "axis {} of input {} has size {}, unlike another of its label", axis, i, size);
      if (size != 1) sizes_[label] = size;
    }
  }
  sizes_.resize(names.size());
  return result_shape_ = Shape(Ints(sizes_).first(result_rank));
}

// Takes the operands from left to right, two at a time.
class Contraction::Evaluation {
 public:
  Evaluation(const Contraction& plan, const RunCall& call) : plan_(plan), call_(call) {}

  Tensor run(std::span<const Tensor> tensors) {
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
    Tensor tensor;
    uint32_t strides[kMostLabels] = {};
  };

  static Operand view(const Tensor& tensor, const Shape& labels) {
    Operand operand{tensor};
    const Shape strides = tensor.shape().strides();
    for (size_t axis = 0; axis < labels.size(); ++axis) {
      if (tensor.shape()[axis] > 1) operand.strides[labels[axis]] += strides[axis];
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
  Tensor gather(const Operand& operand, const Shape& labels) const {
    const Shape dims = dims_of(labels);
    const DType type = operand.tensor.type();
    if (lies_in_order(operand, labels)) return {type, dims, operand.tensor.buffer()};
    Tensor dense = call_.temporary(type, dims);
    StridedCopy(size_of(type), dims, strides_of(operand, labels), dims.strides())(
        operand.tensor.raw(), dense.raw(), call_.workspace());
    return dense;
  }

  // The same with each group of labels as one axis.
  Tensor matrices(const Operand& operand, const Shape& batch, const Shape& rows,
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
      return multiply({filled_scalar(call_, operand.tensor.type(), 1)}, operand);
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
    const Tensor right =
        transposes_b ? matrices(b, batch, columns, depth) : matrices(b, batch, depth, columns);
    const Tensor result = matmul(call_, matrices(a, batch, rows, depth), right, transposes_b);
    const Shape labels = joined(batch, rows, columns);
    const Operand product = view(result.reshaped(dims_of(labels)), labels);
    tally(product, 1);
    return product;
  }

  const Contraction& plan_;
  const RunCall& call_;
  int uses_[kMostLabels] = {};  // by the result, and by the operands that are left
};

Tensor Contraction::operator()(const RunCall& call, std::span<const Tensor> operands) const {
  if (std::ranges::find(sizes_, 0) == sizes_.end()) return Evaluation(*this, call).run(operands);
  return Tensor::zeros(operands[0].type(), result_shape_);
}

}  // namespace onnxlet

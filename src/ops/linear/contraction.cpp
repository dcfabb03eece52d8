#include "ops/linear/contraction.h"

#include <algorithm>

#include "core/error.h"
#include "kernels/movement/strided_copy.h"
#include "ops/elementwise/elementwise.h"
#include "ops/linear/contraction_evaluation.h"
#include "ops/linear/matmul.h"

namespace onnxlet {
namespace {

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

struct OnCpu {
  using Array = Tensor;

  static const Shape& shape_of(const Tensor& x) { return x.shape(); }

  Tensor copy(const Tensor& x, const Shape& dims, const Shape& strides) const {
    Tensor dense = call.temporary(x.type(), dims);
    StridedCopy(size_of(x.type()), dims, strides, dims.strides())(x.raw(), dense.raw(),
                                                                  call.workspace());
    return dense;
  }

  Tensor multiply(const Tensor& a, const Tensor& b, bool transposes_b) const {
    return matmul(call, a, b, transposes_b);
  }

  Tensor one(const Tensor& like) const { return filled_scalar(call, like.type(), 1); }

  const RunCall& call;
};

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

bool Contraction::has_terms() const { return std::ranges::find(sizes_, 0) == sizes_.end(); }

Tensor Contraction::operator()(const RunCall& call, std::span<const Tensor> operands) const {
  if (has_terms()) return Evaluation<OnCpu>(*this, {call}).run(operands);
  return Tensor::zeros(operands[0].type(), result_shape_);
}

}  // namespace onnxlet

#include "ops/ml/predictor.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ops/ml/lookup.h"

namespace onnxlet {
namespace {

// By Winitzki's closed form of the inverse error function, which is good to 0.2%. It is what the
// reference implementation and onnxruntime both mean by PROBIT.
double probit(double probability) {
  constexpr double kShape = 0.147;
  const double x = 2 * probability - 1;
  const double logarithm = std::log((1 - x) * (1 + x));
  const double middle = 2 / (std::numbers::pi * kShape) + logarithm / 2;
  const double square = std::sqrt(middle * middle - logarithm / kShape) - middle;
  return std::copysign(std::sqrt(2 * square), x);
}

// Compares the scores as the caller gets them, so that a tie is not broken by their rounding.
size_t highest(std::span<const double> scores) {
  size_t best = 0;
  for (size_t i = 1; i < scores.size(); ++i) {
    if (static_cast<float>(scores[i]) > static_cast<float>(scores[best])) best = i;
  }
  return best;
}

}  // namespace

Shape as_rows(const Shape& shape) {
  const size_t split = shape.size() > 1 ? 1 : 0;
  return {static_cast<int64_t>(shape.count(0, split)), static_cast<int64_t>(shape.count(split))};
}

Predictor::Predictor(NodeReader& node, const char* integer_labels)
    : transform_(
          node.choice<Transform>("post_transform", "NONE|SOFTMAX|LOGISTIC|SOFTMAX_ZERO|PROBIT")) {
  if (!integer_labels) return;
  labels_ = read_list(node, {integer_labels, "classlabels_strings"});
  require(classes() > 0, "there are no class labels");
  width_ = classes();
}

Predictor::Predictor(Transform transform) : transform_(transform), follows_input_type_(true) {}

Predictor::~Predictor() = default;

void Predictor::reshape(ReshapeCall& call) {
  const Shape shape = as_rows(call.shape(0));
  require(shape[1] >= least_features_ && shape[1] <= most_features_,
          "the input has {} features, but the model needs {}", shape[1], least_features_);
  if (classes() > 0) call.declare(0, labels_.type(), {shape[0]});
  call.declare(classes() > 0 ? 1 : 0, follows_input_type_ ? call.type(0) : DType::Float32,
               {shape[0], static_cast<int64_t>(width_)});
}

void Predictor::run(RunCall& call) {
  const Tensor x = call.converted(call.input(0), DType::Float64).reshaped(as_rows(call.shape(0)));
  Tensor scores = call.temporary(DType::Float64, {x.shape()[0], static_cast<int64_t>(width_)});
  std::vector<int32_t> choices(x.dim(0), -1);
  score(x, scores.data<double>(), choices.data(), call.workspace());
  for (size_t i = 0; i < choices.size(); ++i) {
    const auto row = scores.elements<double>().subspan(i * width_, width_);
    if (classes() > 0) {
      copy_element(labels_, choices[i] < 0 ? highest(row) : choices[i], call.output(0), i);
    }
    apply_transform(row);
  }
  const size_t index = classes() > 0 ? 1 : 0;
  if (index >= call.output_count()) return;
  call.set_output(index, call.converted(scores, call.output(index).type()));
}

void Predictor::apply_transform(std::span<double> scores) const {
  if (transform_ == Transform::Logistic) {
    for (double& score : scores) score = 1 / (1 + std::exp(-score));
  } else if (transform_ == Transform::Probit) {
    for (double& score : scores) score = probit(score);
  } else if (transform_ != Transform::None && scores.size() > 1) {
    const double largest = scores[highest(scores)];
    double total = 0;
    for (double& score : scores) {
      const bool stays_zero = transform_ == Transform::SoftmaxZero && std::abs(score) <= 1e-7;
      score = stays_zero ? 0 : std::exp(score - largest);
      total += score;
    }
    for (double& score : scores) score = total == 0 ? 1.0 / scores.size() : score / total;
  }
}

}  // namespace onnxlet

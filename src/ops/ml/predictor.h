// What the classifiers and regressors of ai.onnx.ml share.
#pragma once

#include <span>

#include "ops/op.h"

namespace onnxlet {

inline constexpr TypeSet kFeatureTypes =
    types(DType::Float32, DType::Float64, DType::Int32, DType::Int64);

// A shape as [rows, features]. A list is one row.
Shape as_rows(const Shape& shape);

// Gives each row of features a row of scores, and a classifier gives it a label too.
class Predictor : public Op {
 public:
  ~Predictor() override;
  void reshape(ReshapeCall& call) override;
  void run(RunCall& call) override;

 protected:
  // In the order of TreeEnsemble's numbers.
  enum class Transform : uint8_t { None, Softmax, Logistic, SoftmaxZero, Probit };

  // A classifier names its attribute of integer labels.
  explicit Predictor(NodeReader& node, const char* integer_labels = nullptr);
  // For TreeEnsemble, whose scores have the type of its input.
  explicit Predictor(Transform transform);

  // Writes `width_` scores for each row of x, which is a float64 matrix. `choices` starts as -1 for
  // each row, which stands for the class with the highest score.
  virtual void score(const Tensor& x, double* scores, int32_t* choices, Workspace& workspace) = 0;

  size_t classes() const { return labels_.size(); }

  size_t width_ = 0;
  size_t least_features_ = 0;
  size_t most_features_ = SIZE_MAX;
  Transform transform_;

 private:
  void apply_transform(std::span<double> scores) const;

  Tensor labels_;
  bool follows_input_type_ = false;
};

}  // namespace onnxlet

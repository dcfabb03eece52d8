// The linear models and support vector machines of ai.onnx.ml.
#include <algorithm>
#include <cmath>

#include "ops/ml/lookup.h"
#include "ops/ml/predictor.h"

namespace onnxlet {
namespace {

double dot(const double* a, const double* b, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// A model that starts by comparing a row of features with each of some vectors.
class VectorModel : public Predictor {
 protected:
  using Predictor::Predictor;

  // Turns a row's similarities into its scores. Returns its class, or -1 for the highest score's.
  virtual int32_t decide(const double* similarities, double* scores) = 0;

  void set_vectors(NodeReader& node, const char* name, int64_t count) {
    vectors_ = read_numbers(node, name);
    const int64_t size = vectors_.size();
    require(count > 0 && size >= count && size % count == 0, "{} has {} values for {} vectors",
            name, size, count);
    count_ = count;
    least_features_ = most_features_ = size / count;
  }

  // Without support vectors a machine is linear, whatever its kernel.
  void read_kernel(NodeReader& node, bool has_support_vectors) {
    const auto kernel = node.choice<Kernel>("kernel_type", "LINEAR|POLY|RBF|SIGMOID");
    if (has_support_vectors) kernel_ = kernel;
    std::vector<double> parameters = read_numbers(node, "kernel_params");
    if (parameters.empty()) parameters.resize(3);
    require_length("kernel_params", parameters.size(), 3);
    gamma_ = parameters[0];
    offset_ = parameters[1];
    degree_ = parameters[2];
    node.ignore("support_vectors");
  }

  size_t count_ = 0;

 private:
  enum class Kernel : uint8_t { Linear, Polynomial, Radial, Sigmoid };

  double similarity(const double* x, const double* vector, size_t features) const {
    if (kernel_ == Kernel::Radial) {
      double distance = 0;
      for (size_t i = 0; i < features; ++i) distance += (x[i] - vector[i]) * (x[i] - vector[i]);
      return std::exp(-gamma_ * distance);
    }
    const double product = dot(x, vector, features);
    if (kernel_ == Kernel::Linear) return product;
    const double scaled = gamma_ * product + offset_;
    return kernel_ == Kernel::Sigmoid ? std::tanh(scaled) : std::pow(scaled, degree_);
  }

  void score(const Tensor& x, double* scores, int32_t* choices, Workspace& /*workspace*/) final {
    const size_t features = x.dim(1);
    std::vector<double> similarities(count_);
    for (size_t row = 0; row < x.dim(0); ++row) {
      const double* values = x.data<double>() + row * features;
      for (size_t i = 0; i < count_; ++i) {
        similarities[i] = similarity(values, &vectors_[i * features], features);
      }
      choices[row] = decide(similarities.data(), scores + row * width_);
    }
  }

  std::vector<double> vectors_;
  Kernel kernel_ = Kernel::Linear;
  double gamma_ = 0;
  double offset_ = 0;
  double degree_ = 0;
};

class Linear final : public VectorModel {
 public:
  Linear(NodeReader& node, bool classifies)
      : VectorModel(node, classifies ? "classlabels_ints" : nullptr),
        intercepts_(read_numbers(node, "intercepts")) {
    if (classifies) {
      node.ignore("multi_class");
      // Two classes may share one vector, whose score is the second's margin.
      set_vectors(node, "coefficients", classes() == 2 && intercepts_.size() == 1 ? 1 : classes());
    } else {
      set_vectors(node, "coefficients", node.integer("targets", 1));
      width_ = count_;
    }
    if (intercepts_.empty()) intercepts_.resize(count_);
    require_length("intercepts", intercepts_.size(), count_);
  }

 private:
  int32_t decide(const double* products, double* scores) override {
    for (size_t i = 0; i < count_; ++i) scores[width_ - count_ + i] = products[i] + intercepts_[i];
    if (count_ == width_) return -1;
    // As in onnxruntime, the two scores add up to 1.
    scores[0] = (transform_ == Transform::Logistic ? 0 : 1) - scores[1];
    return scores[1] > 0 ? 1 : 0;
  }

  std::vector<double> intercepts_;
};

class SvmRegressor final : public VectorModel {
 public:
  explicit SvmRegressor(NodeReader& node)
      : VectorModel(node), is_one_class_(node.flag("one_class")) {
    width_ = 1;
    const int64_t supports = node.integer("n_supports", 0);
    read_kernel(node, supports != 0);
    if (supports != 0) {
      set_vectors(node, "support_vectors", supports);
      coefficients_ = read_numbers(node, "coefficients");
      require_length("coefficients", coefficients_.size(), count_);
    } else {
      set_vectors(node, "coefficients", 1);
      coefficients_.push_back(1);
    }
    const std::vector<double> rho = read_numbers(node, "rho");
    require_length("rho", rho.size(), 1);
    rho_ = rho[0];
  }

 private:
  int32_t decide(const double* similarities, double* scores) override {
    *scores = dot(similarities, coefficients_.data(), count_) + rho_;
    if (is_one_class_) *scores = *scores > 0 ? 1 : -1;
    return -1;
  }

  bool is_one_class_;
  std::vector<double> coefficients_;
  double rho_;
};

// Class probabilities p from those of each class i against each other j, wins[i * classes + j], by
// the second method of Wu, Lin and Weng (2004): the p that sums to 1 and makes p'Qp least. It stops
// as early as libsvm does, since models were validated with those values.
void couple_pairs(const std::vector<double>& wins, size_t classes, double* p) {
  std::vector<double> q(wins.size());
  for (size_t i = 0; i < classes; ++i) {
    p[i] = 1.0 / classes;
    for (size_t j = 0; j < classes; ++j) {
      const double loss = wins[j * classes + i];
      q[i * classes + i] += loss * loss;
      q[i * classes + j] -= loss * wins[i * classes + j];
    }
  }
  std::vector<double> qp(classes);
  for (size_t round = 0; round < std::max<size_t>(100, classes); ++round) {
    for (size_t i = 0; i < classes; ++i) qp[i] = dot(&q[i * classes], p, classes);
    double pqp = dot(p, qp.data(), classes);
    const auto is_settled = [&](double value) {
      return !(std::abs(value - pqp) >= 0.005 / classes);
    };
    if (std::ranges::all_of(qp, is_settled)) return;
    for (size_t i = 0; i < classes; ++i) {
      const double* row = &q[i * classes];
      const double step = (pqp - qp[i]) / row[i];
      p[i] += step;
      for (size_t j = 0; j < classes; ++j) {
        p[j] /= 1 + step;
        qp[j] = (qp[j] + step * row[j]) / (1 + step);
      }
      pqp = dot(p, qp.data(), classes);
    }
  }
}

// With support vectors, each pair of classes has a machine, and the class with most wins is chosen.
class SvmClassifier final : public VectorModel {
 public:
  explicit SvmClassifier(NodeReader& node)
      : VectorModel(node, "classlabels_ints"),
        rho_(read_numbers(node, "rho")),
        slopes_(read_numbers(node, "prob_a")),
        offsets_(read_numbers(node, "prob_b")),
        starts_(1) {
    for (const int64_t count : node.integers("vectors_per_class")) {
      starts_.push_back(starts_.back() + Shape{count}.count());
    }
    read_kernel(node, is_pairwise());
    if (!is_pairwise()) {
      set_vectors(node, "coefficients", classes());
      require(!rho_.empty(), "rho is empty");
      return;
    }
    require(classes() > 1, "support vectors need two classes or more");
    require_length("vectors_per_class", starts_.size() - 1, classes());
    set_vectors(node, "support_vectors", starts_.back());
    coefficients_ = read_numbers(node, "coefficients");
    const uint64_t others = classes() - 1;
    require_length("coefficients", coefficients_.size(), others * count_);
    require_length("rho", rho_.size(), others * classes() / 2);
    require_length("prob_b", offsets_.size(), slopes_.size());
    if (slopes_.empty()) {
      width_ = std::max<size_t>(rho_.size(), 2);
    } else {
      require_length("prob_a", slopes_.size(), rho_.size());
    }
  }

 private:
  bool is_pairwise() const { return starts_.back() > 0; }

  // What the vectors of one class add to its machine against another.
  double share(const double* similarities, size_t own, size_t other) const {
    const size_t start = starts_[own];
    const double* row = coefficients_.data() + (other < own ? other : other - 1) * count_;
    return dot(similarities + start, row + start, starts_[own + 1] - start);
  }

  int32_t decide(const double* similarities, double* scores) override {
    if (!is_pairwise()) {
      for (size_t i = 0; i < count_; ++i) scores[i] = similarities[i] + rho_[0];
      return -1;
    }
    std::vector<double> votes(classes());
    std::vector<double> wins(slopes_.empty() ? 0 : classes() * classes());
    for (size_t i = 0, pair = 0; i < classes(); ++i) {
      for (size_t j = i + 1; j < classes(); ++j, ++pair) {
        const double margin = share(similarities, i, j) + share(similarities, j, i) + rho_[pair];
        ++votes[margin > 0 ? i : j];
        if (wins.empty()) {
          scores[pair] = margin;
          continue;
        }
        const double win = 1 / (1 + std::exp(margin * slopes_[pair] + offsets_[pair]));
        wins[i * classes() + j] = std::clamp(win, 1e-7, 1 - 1e-7);
        wins[j * classes() + i] = 1 - wins[i * classes() + j];
      }
    }
    if (!wins.empty()) {
      couple_pairs(wins, classes(), scores);
    } else if (classes() == 2) {
      scores[1] = scores[0];
      scores[0] = -scores[1];
    }
    return std::max_element(votes.begin(), votes.end()) - votes.begin();
  }

  std::vector<double> rho_;
  std::vector<double> slopes_;
  std::vector<double> offsets_;
  std::vector<int64_t> starts_;  // of each class's support vectors, and their end
  std::vector<double> coefficients_;
};

constexpr OpRow kRows[] = {
    {"ai.onnx.ml.LinearClassifier",
     {1},
     {1, 1, 2},
     kFeatureTypes,
     make<Linear, true>,
     kHoldsTables},
    {"ai.onnx.ml.LinearRegressor", {1}, {1, 1}, kFeatureTypes, make<Linear, false>, kHoldsTables},
    {"ai.onnx.ml.SVMClassifier", {1}, {1, 1, 2}, kFeatureTypes, make<SvmClassifier>, kHoldsTables},
    {"ai.onnx.ml.SVMRegressor", {1}, {1, 1}, kFeatureTypes, make<SvmRegressor>, kHoldsTables},
};

}  // namespace

OpRows linear_models_ops() { return kRows; }

}  // namespace onnxlet

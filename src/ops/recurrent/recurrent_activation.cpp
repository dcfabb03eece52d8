#include "ops/recurrent/recurrent_activation.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "kernels/elementwise/activation.h"

namespace onnxlet {
namespace {

using Kind = RecurrentActivation::Kind;

struct Entry {
  const char* name;
  Activation::Kind kernel;
  float alpha = 1;
  float beta = 0;
};

// In the order of Kind.
constexpr Entry kEntries[] = {
    {"relu", Activation::Kind::Relu},
    {"tanh", Activation::Kind::Tanh},
    {"sigmoid", Activation::Kind::Sigmoid},
    {"softsign", Activation::Kind::None},
    {"softplus", Activation::Kind::None},
    {"leakyrelu", Activation::Kind::LeakyRelu, 0.01F},
    {"thresholdedrelu", Activation::Kind::None},
    {"elu", Activation::Kind::None},
    {"hardsigmoid", Activation::Kind::HardSigmoid, 0.2F, 0.5F},
    {"affine", Activation::Kind::None},
    {"scaledtanh", Activation::Kind::None, 1, 1},
};

// Exporters differ in the case of the letters.
RecurrentActivation named(const std::string& name) {
  for (size_t i = 0; i < std::size(kEntries); ++i) {
    const Entry& entry = kEntries[i];
    const auto is_same = [](char given, char known) { return (given | 0x20) == known; };
    if (std::ranges::equal(name, std::string_view(entry.name), is_same)) {
      return {static_cast<Kind>(i), entry.alpha, entry.beta};
    }
  }
  reject("\"{}\" is not an activation function", name);
}

double evaluate(const RecurrentActivation& f, double clip, double x) {
  x = std::clamp(x, -clip, clip);
  switch (f.kind) {
    case Kind::Relu: return std::max(x, 0.0);
    case Kind::Tanh: return std::tanh(x);
    case Kind::Sigmoid: return 1 / (1 + std::exp(-x));
    case Kind::Softsign: return x / (1 + std::abs(x));
    case Kind::Softplus: return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
    case Kind::LeakyRelu: return x < 0 ? f.alpha * x : x;
    case Kind::ThresholdedRelu: return x < f.alpha ? 0 : x;
    case Kind::Elu: return x < 0 ? f.alpha * std::expm1(x) : x;
    case Kind::HardSigmoid: return std::clamp(f.alpha * x + f.beta, 0.0, 1.0);
    case Kind::Affine: return f.alpha * x + f.beta;
    case Kind::ScaledTanh: return f.alpha * std::tanh(f.beta * x);
  }
  return x;
}

}  // namespace

void RecurrentActivation::operator()(float clip, const float* x, float* y, size_t count) const {
  const Activation::Kind kernel = kEntries[static_cast<size_t>(kind)].kernel;
  if (kernel == Activation::Kind::None) {
    for (size_t i = 0; i < count; ++i) y[i] = static_cast<float>(evaluate(*this, clip, x[i]));
    return;
  }
  if (clip < INFINITY) {
    activate({Activation::Kind::Clip, -clip, clip}, x, y, count);
    x = y;
  }
  activate({kernel, alpha, beta}, x, y, count);
}

void RecurrentActivation::operator()(float clip, const double* x, double* y, size_t count) const {
  for (size_t i = 0; i < count; ++i) y[i] = evaluate(*this, clip, x[i]);
}

void read_activations(NodeReader& node, std::span<RecurrentActivation> functions, size_t spare) {
  const auto names = node.texts("activations");
  auto alphas = node.reals("activation_alpha");
  auto betas = node.reals("activation_beta");
  if (names.empty()) return;
  require(names.size() >= functions.size() && names.size() <= functions.size() + spare,
          "there are {} activations, but there must be {}", names.size(), functions.size());
  const auto consume = [](std::span<const float>& values, float& target) {
    if (values.empty()) return;
    target = values.front();
    values = values.subspan(1);
  };
  for (size_t i = 0; i < functions.size(); ++i) {
    RecurrentActivation& function = functions[i];
    function = named(names[i]);
    if (function.kind >= Kind::LeakyRelu) consume(alphas, function.alpha);
    if (function.kind >= Kind::HardSigmoid) consume(betas, function.beta);
  }
}

}  // namespace onnxlet

// Adagrad, Adam and Momentum. After the rate and the step count come all tensors to be updated,
// then all their gradients, then all of each kind of state. The outputs are the same without
// gradients.
#include <cmath>

#include "ops/elementwise/elementwise.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

enum class Method : uint8_t { Adagrad, Adam, Momentum };

class Optimizer final : public Op {
 public:
  Optimizer(NodeReader& node, Method method)
      : method_(method),
        roles_(method == Method::Adam ? 4 : 3),
        tensors_((node.input_count() - 2) / roles_),
        norm_(node.real("norm_coefficient", 0)) {
    require(node.input_count() == 2 + tensors_ * roles_ &&
                node.output_count() == tensors_ * (roles_ - 1),
            "each tensor needs {} inputs and {} outputs", roles_, roles_ - 1);
    if (method == Method::Momentum) {
      alpha_ = node.real("alpha");
      beta_ = node.real("beta");
      is_nesterov_ = node.choice("mode", "standard|nesterov") != 0;
      return;
    }
    epsilon_ = node.real("epsilon", 1e-6F);
    decay_ = node.real(method == Method::Adam ? "norm_coefficient_post" : "decay_factor", 0);
    if (method == Method::Adagrad) return;
    alpha_ = node.real("alpha", 0.9F);
    beta_ = node.real("beta", 0.999F);
  }

  void reshape(ReshapeCall& call) override {
    call.require_type(1, types(DType::Int64));
    for (size_t tensor = 0; tensor < tensors_; ++tensor) {
      Shape shape;
      for (size_t i = 2 + tensor; i < call.input_count(); i += tensors_) {
        call.require_type(i, kFloats);
        shape = broadcast(shape, call.shape(i));
      }
      for (size_t i = tensor; i < call.output_count(); i += tensors_) {
        call.declare(i, call.type(2 + tensor), shape);
      }
    }
  }

  void run(RunCall& call) override {
    const double steps = to_double(call.input(1));
    double rate = to_double(call.input(0));
    if (method_ == Method::Adagrad) rate /= 1 + steps * decay_;
    if (method_ == Method::Adam && steps > 0) {
      rate *= std::sqrt(1 - std::pow(beta_, steps)) / (1 - std::pow(alpha_, steps));
    }
    for (size_t tensor = 0; tensor < tensors_; ++tensor) {
      const Tensor zeros = Tensor::zeros(DType::Float64, call.output(tensor).shape());
      Tensor operands[4];
      double* values[4] = {};
      for (size_t role = 0; role < roles_; ++role) {
        const Tensor& input = call.input(2 + role * tensors_ + tensor);
        operands[role] = combined(call, BinaryKind::Add, zeros, input);
        values[role] = operands[role].data<double>();
      }
      for (size_t i = 0; i < zeros.size(); ++i) {
        update(rate, steps, values[0][i], values[1][i], values[2][i], values[roles_ - 1][i]);
      }
      for (size_t role = 0; role + 1 < roles_; ++role) {
        Tensor& output = call.output(role * tensors_ + tensor);
        output = call.converted(operands[role == 0 ? 0 : role + 1], output.type());
      }
    }
  }

 private:
  // v is the momentum, and h the accumulated square of the gradient.
  void update(double rate, double steps, double& x, double gradient, double& v, double& h) const {
    gradient += norm_ * x;
    if (method_ == Method::Momentum) {
      v = alpha_ * v + (steps > 0 ? beta_ : 1) * gradient;
      x -= rate * (is_nesterov_ ? gradient + alpha_ * v : v);
    } else if (method_ == Method::Adagrad) {
      h += gradient * gradient;
      x -= rate * gradient / (std::sqrt(h) + epsilon_);
    } else {
      v = alpha_ * v + (1 - alpha_) * gradient;
      h = beta_ * h + (1 - beta_) * gradient * gradient;
      x = (1 - decay_) * (x - rate * v / (std::sqrt(h) + epsilon_));
    }
  }

  Method method_;
  size_t roles_;  // inputs for each tensor
  size_t tensors_;
  double norm_;
  double alpha_ = 0;
  double beta_ = 0;
  double epsilon_ = 0;
  double decay_ = 0;  // of Adagrad's rate, or of Adam's result
  bool is_nesterov_ = false;
};

constexpr OpRow::Arity kArity = {5, kOpen, kOpen};

constexpr OpRow kRows[] = {
    {"ai.onnx.preview.training.Adagrad", {1}, kArity, kFloats, make<Optimizer, Method::Adagrad>},
    {"ai.onnx.preview.training.Adam", {1}, kArity, kFloats, make<Optimizer, Method::Adam>},
    {"ai.onnx.preview.training.Momentum", {1}, kArity, kFloats, make<Optimizer, Method::Momentum>},
};

}  // namespace

OpRows weight_updates_ops() { return kRows; }

}  // namespace onnxlet

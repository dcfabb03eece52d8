// The activation functions of RNN, GRU and LSTM.
#pragma once

#include "ops/node_reader.h"

namespace onnxlet {

struct RecurrentActivation {
  enum class Kind : uint8_t {
    Relu,
    Tanh,
    Sigmoid,
    Softsign,
    Softplus,
    // These take an alpha,
    LeakyRelu,
    ThresholdedRelu,
    Elu,
    // and these a beta too.
    HardSigmoid,
    Affine,
    ScaledTanh,
  };
  Kind kind = Kind::Tanh;
  float alpha = 0;
  float beta = 0;

  // y = f(x), with x first clipped to [-clip, clip]. y may be x.
  void operator()(float clip, const float* x, float* y, size_t count) const;
  void operator()(float clip, const double* x, double* y, size_t count) const;
};

// Replaces the defaults in `functions` with what `activations`, `activation_alpha` and
// `activation_beta` say. The node may list up to `spare` functions too many.
void read_activations(NodeReader& node, std::span<RecurrentActivation> functions, size_t spare);

}  // namespace onnxlet

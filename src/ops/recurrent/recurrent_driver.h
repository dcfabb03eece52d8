// The driver of RNN, GRU and LSTM: attributes, shapes, time steps and gates. How the weights are
// stored and multiplied is left to a subclass.
#pragma once

#include "ops/op.h"
#include "ops/recurrent/recurrent_activation.h"

namespace onnxlet {

class Recurrent : public Op {
 public:
  // The value is the number of gates.
  enum class Cell : uint8_t { Rnn = 1, Gru = 3, Lstm = 4 };

  void reshape(ReshapeCall& call) final;
  void infer(InferCall& call) const final;
  void run(RunCall& call) override;

 protected:
  enum Input : uint8_t { kX, kW, kR, kBias, kLengths, kInitialH, kInitialC, kPeepholes };

  // W, and R in two parts: a GRU multiplies by its last gate's rows on their own.
  enum Part : uint8_t { kOfInput, kOfState, kOfResetState, kParts };

  // result = rows x weights + bias, on elements of X's type. Without a bias, it adds to `result`.
  struct Product {
    Part part;
    size_t direction;
    size_t count;
    const void* rows;  // dense
    void* result;
    size_t result_stride;
    const void* bias;
  };

  // `opset` is that of the standard operator whose attributes the node has.
  Recurrent(NodeReader& node, Cell cell, int opset);

  // Checks W and R for X of this width, and returns the hidden size.
  virtual size_t check_weights(ReshapeCall& call, size_t input_size) = 0;
  virtual void multiply(RunCall& call, const Product& product) = 0;

  size_t gates() const { return static_cast<size_t>(cell_); }
  size_t directions() const { return directions_; }
  // The gates that a part covers run from the first to before the second.
  std::pair<size_t, size_t> gates_of(Part part) const;

 private:
  template <class T>
  class Pass;

  Cell cell_;
  size_t directions_ = 1;
  bool is_reversed_ = false;
  bool is_batch_first_ = false;
  bool couples_gates_ = false;
  bool resets_last_ = false;
  bool wants_y_;
  float clip_;
  int64_t stated_hidden_;
  RecurrentActivation functions_[6];  // those of the second direction follow the first's

  size_t steps_ = 0;
  size_t batch_ = 0;
  size_t hidden_ = 0;
};

}  // namespace onnxlet

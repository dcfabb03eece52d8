// What RNN, GRU and LSTM mean, whichever device runs them.
#pragma once

#include "ops/op.h"
#include "ops/recurrent/recurrent_activation.h"

namespace onnxlet {

class RecurrentDescription : public Op {
 public:
  // The value is the number of gates.
  enum class Cell : uint8_t { Rnn = 1, Gru = 3, Lstm = 4 };

  void reshape(ReshapeCall& call) override;
  void infer(InferCall& call) const override;

 protected:
  enum Input : uint8_t { kX, kW, kR, kBias, kLengths, kInitialH, kInitialC, kPeepholes };

  static constexpr char kBadLength[] = "sequence_lens has {}, but the sequences have {} steps";

  // `opset` is that of the standard operator whose attributes the node has.
  RecurrentDescription(NodeReader& node, Cell cell, int opset);

  // Checks W and R for X of this width, and returns the hidden size.
  virtual size_t check_weights(ReshapeCall& call, size_t input_size);
  void check_lengths(const Tensor& lengths) const;

  size_t gates() const { return static_cast<size_t>(cell_); }
  size_t directions() const { return directions_; }
  // The activation functions of one direction.
  size_t function_count() const { return cell_ == Cell::Rnn ? 1 : gates() - 1; }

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

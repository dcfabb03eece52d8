#include "ops/recurrent/recurrent_description.h"

#include <cmath>

namespace onnxlet {

RecurrentDescription::RecurrentDescription(NodeReader& node, Cell cell, int opset)
    : cell_(cell),
      wants_y_(node.has_output(0)),
      clip_(node.real("clip", INFINITY)),
      stated_hidden_(node.integer("hidden_size", -1)) {
  require(clip_ >= 0, "clip is {}, but may not be negative", clip_);
  const int direction = node.choice("direction", "forward|reverse|bidirectional");
  is_reversed_ = direction == 1;
  directions_ = direction == 2 ? 2 : 1;
  if (opset < 7) node.ignore("output_sequence");
  if (opset >= 14) is_batch_first_ = node.flag("layout");
  if (cell == Cell::Lstm) couples_gates_ = node.flag("input_forget");
  if (cell == Cell::Gru && opset >= 3) resets_last_ = node.flag("linear_before_reset");
  const size_t count = function_count();
  if (cell != Cell::Rnn) {
    functions_[0].kind = functions_[count].kind = RecurrentActivation::Kind::Sigmoid;
  }
  // RNN's default list has two entries, whatever the direction.
  read_activations(node, {functions_, count * directions_},
                   cell == Cell::Rnn ? 2 - directions_ : 0);
}

void RecurrentDescription::reshape(ReshapeCall& call) {
  call.require_rank(kX, 3);
  const Shape& x = call.shape(kX);
  const int64_t steps = x[is_batch_first_ ? 1 : 0];
  const int64_t batch = x[is_batch_first_ ? 0 : 1];
  const auto hidden = static_cast<int64_t>(check_weights(call, x[2]));
  require(stated_hidden_ == -1 || stated_hidden_ == hidden,
          "hidden_size is {}, but the weights have {}", stated_hidden_, hidden);
  steps_ = steps;
  batch_ = batch;
  hidden_ = hidden;

  const auto directions = static_cast<int64_t>(directions_);
  Shape state{directions, batch, hidden};
  if (is_batch_first_) std::swap(state[0], state[1]);
  const auto check = [&](Input input, DType type, const Shape& shape) {
    if (!call.has(input)) return;
    call.require_type(input, types(type));
    call.require_shape(input, shape);
  };
  const DType type = call.type(kX);
  check(kBias, type, {directions, 2 * static_cast<int64_t>(gates()) * hidden});
  check(kLengths, DType::Int32, {batch});
  check(kInitialH, type, state);
  check(kInitialC, type, state);
  check(kPeepholes, type, {directions, 3 * hidden});

  call.declare(1, type, state);
  call.declare(2, type, state);
  state.insert(is_batch_first_ ? 1 : 0, steps);
  call.declare(0, type, wants_y_ ? state : Shape{0});
}

void RecurrentDescription::infer(InferCall& call) const {
  const int time = is_batch_first_ ? 1 : 0;
  Shape state{static_cast<int64_t>(directions_), call.dim(kX, 1 - time), stated_hidden_};
  // Quantized weights lie the other way round.
  if (is_in(call.type(kR), kFloats)) state[2] = call.dim(kR, 2);
  if (is_batch_first_) std::swap(state[0], state[1]);
  call.declare(1, call.type(kX), state);
  call.declare(2, call.type(kX), state);
  state.insert(time, call.dim(kX, time));
  call.declare(0, call.type(kX), state);
}

size_t RecurrentDescription::check_weights(ReshapeCall& call, size_t input_size) {
  call.require_same_type(kX, kW, kBias);
  call.require_rank(kR, 3);
  const int64_t hidden = call.shape(kR)[2];
  Shape shape{static_cast<int64_t>(directions()), static_cast<int64_t>(gates()) * hidden, hidden};
  call.require_shape(kR, shape);
  shape[2] = static_cast<int64_t>(input_size);
  call.require_shape(kW, shape);
  return hidden;
}

void RecurrentDescription::check_lengths(const Tensor& lengths) const {
  for (const int32_t length : lengths.elements<int32_t>()) {
    require(length >= 0 && length <= static_cast<int64_t>(steps_), kBadLength, length, steps_);
  }
}

}  // namespace onnxlet

#include "ops/recurrent/recurrent_driver.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/elementwise/gates.h"

namespace onnxlet {
namespace {

// NOLINTBEGIN(misc-unused-using-decls): the overloads below would hide the float32 kernels
using onnxlet::blend;
using onnxlet::gate;
// NOLINTEND(misc-unused-using-decls)

void gate(const double* a, const double* b, const double* c, double* y, size_t count) {
  for (size_t i = 0; i < count; ++i) y[i] = a[i] * b[i] + (c ? c[i] : 0);
}

void blend(const double* share, const double* a, const double* b, double* y, size_t count) {
  for (size_t i = 0; i < count; ++i) y[i] = (1 - share[i]) * a[i] + share[i] * b[i];
}

// Zeros, without a source.
void copy_or_clear(void* target, const void* source, size_t bytes) {
  if (source) {
    std::memcpy(target, source, bytes);
  } else {
    std::memset(target, 0, bytes);
  }
}

}  // namespace

// One direction's way through the sequence.
template <class T>
class Recurrent::Pass {
 public:
  // The elements of scratch: the gates of all steps, three values for each state, and two biases.
  static uint64_t scratch_size(const Recurrent& op) {
    const uint64_t width = op.gates() * op.hidden_;
    return (uint64_t{op.steps_} * op.batch_ + 2) * width + 3 * uint64_t{op.batch_} * op.hidden_;
  }

  Pass(Recurrent& op, RunCall& call, size_t direction, T* scratch)
      : op_(op),
        call_(call),
        direction_(direction),
        size_(op.hidden_),
        width_(op.gates() * size_),
        f_(op.functions_ + direction * op.function_count()),
        lengths_(call.has(kLengths) ? call.input(kLengths).data<int32_t>() : nullptr),
        peepholes_(slice(kPeepholes, direction * 3 * size_)),
        h_(scratch),
        c_(h_ + op.batch_ * size_),
        spare_(c_ + op.batch_ * size_),
        bias_(spare_ + op.batch_ * size_),
        gates_(bias_ + 2 * width_) {}

  void run() {
    const size_t bytes = size_ * sizeof(T);
    for (size_t b = 0; b < op_.batch_; ++b) {
      // A sequence of no steps has no last state, and gives zeros.
      const bool is_empty = !is_active(b, 0);
      copy_or_clear(h_ + b * size_, is_empty ? nullptr : slice(kInitialH, state_at(b)), bytes);
      copy_or_clear(c_ + b * size_, is_empty ? nullptr : slice(kInitialC, state_at(b)), bytes);
    }
    project_inputs();
    const bool is_backward = op_.is_reversed_ || direction_ == 1;
    for (size_t i = 0; i < op_.steps_; ++i) step(is_backward ? op_.steps_ - 1 - i : i);
    for (size_t output = 1; output < call_.output_count(); ++output) {
      for (size_t b = 0; b < op_.batch_; ++b) {
        std::memcpy(call_.output(output).template data<T>() + state_at(b),
                    (output == 1 ? h_ : c_) + b * size_, bytes);
      }
    }
  }

 private:
  const T* slice(Input input, size_t offset) const {
    return call_.has(input) ? call_.input(input).template data<T>() + offset : nullptr;
  }

  size_t state_at(size_t b) const {
    const size_t directions = op_.directions_;
    return (op_.is_batch_first_ ? b * directions + direction_ : direction_ * op_.batch_ + b) *
           size_;
  }

  size_t y_at(size_t b, size_t t) const {
    const size_t directions = op_.directions_;
    return op_.is_batch_first_ ? ((b * op_.steps_ + t) * directions + direction_) * size_
                               : t * directions * op_.batch_ * size_ + state_at(b);
  }

  bool is_active(size_t b, size_t t) const {
    return t < (lengths_ ? static_cast<size_t>(lengths_[b]) : op_.steps_);
  }

  // All steps' share of the gates, with both biases, in one product.
  void project_inputs() {
    copy_or_clear(bias_, slice(kBias, direction_ * 2 * width_), 2 * width_ * sizeof(T));
    const size_t merged = op_.resets_last_ ? 2 * size_ : width_;
    for (size_t i = 0; i < merged; ++i) bias_[i] += bias_[width_ + i];
    op_.multiply(call_, {kOfInput, direction_, op_.steps_ * op_.batch_, slice(kX, 0), gates_,
                         width_, bias_});
  }

  void step(size_t t) {
    const size_t stride = (op_.is_batch_first_ ? op_.steps_ : 1) * width_;
    T* gates = gates_ + t * (op_.is_batch_first_ ? 1 : op_.batch_) * width_;
    op_.multiply(call_, {kOfState, direction_, op_.batch_, h_, gates, stride, nullptr});
    if (op_.cell_ == Cell::Gru) reset_gru(gates, stride);
    T* y = op_.wants_y_ ? call_.output().template data<T>() : nullptr;
    for (size_t b = 0; b < op_.batch_; ++b, gates += stride) {
      T* h = is_active(b, t) ? h_ + b * size_ : nullptr;
      if (h) update(gates, h, c_ + b * size_);
      if (y) copy_or_clear(y + y_at(b, t), h, size_ * sizeof(T));
    }
  }

  // Activates the gates z and r, and adds the state's share to the third.
  void reset_gru(T* gates, size_t stride) {
    const bool is_last = op_.resets_last_;
    if (is_last) {
      op_.multiply(call_, {kOfResetState, direction_, op_.batch_, h_, spare_, size_,
                           bias_ + width_ + 2 * size_});
    }
    for (size_t b = 0; b < op_.batch_; ++b) {
      T* z = gates + b * stride;
      T* spare = spare_ + b * size_;
      f_[0](op_.clip_, z, z, 2 * size_);
      if (is_last) {
        gate(z + size_, spare, z + 2 * size_, z + 2 * size_, size_);
      } else {
        gate(z + size_, h_ + b * size_, nullptr, spare, size_);
      }
    }
    if (is_last) return;
    op_.multiply(
        call_, {kOfResetState, direction_, op_.batch_, spare_, gates + 2 * size_, stride, nullptr});
  }

  void update(T* gates, T* h, T* c) const {
    if (op_.cell_ == Cell::Rnn) {
      f_[0](op_.clip_, gates, h, size_);
    } else if (op_.cell_ == Cell::Gru) {
      T* candidate = gates + 2 * size_;
      f_[1](op_.clip_, candidate, candidate, size_);
      blend(gates, candidate, h, h, size_);
    } else {
      update_lstm(gates, h, c);
    }
  }

  void update_lstm(T* gates, T* h, T* c) const {
    enum Gate : uint8_t { kIn, kOut, kForget, kCandidate };
    const auto open = [&](Gate index) {
      T* values = gates + index * size_;
      if (peepholes_ && index != kCandidate) {
        gate(peepholes_ + index * size_, c, values, values, size_);
      }
      f_[index == kCandidate ? 1 : 0](op_.clip_, values, values, size_);
      return values;
    };
    T* in = open(kIn);
    const T* candidate = open(kCandidate);
    if (op_.couples_gates_) {
      blend(in, c, candidate, c, size_);
    } else {
      gate(in, candidate, nullptr, in, size_);
      gate(open(kForget), c, in, c, size_);
    }
    // The clip bounds the gates, and not the cell.
    f_[2](INFINITY, c, h, size_);
    gate(open(kOut), h, nullptr, h, size_);
  }

  Recurrent& op_;
  RunCall& call_;
  size_t direction_;
  size_t size_;
  size_t width_;
  const RecurrentActivation* f_;
  const int32_t* lengths_;
  const T* peepholes_;
  T* h_;
  T* c_;
  T* spare_;
  T* bias_;
  T* gates_;
};

std::pair<size_t, size_t> Recurrent::gates_of(Part part) const {
  const size_t split = cell_ == Cell::Gru && part != kOfInput ? 2 : gates();
  return part == kOfResetState ? std::pair(split, gates()) : std::pair(size_t{0}, split);
}

void Recurrent::run(RunCall& call) {
  if (call.has(kLengths)) check_lengths(call.input(kLengths));
  const DType type = call.type(kX);
  const Buffer scratch = call.workspace().borrow(Pass<float>::scratch_size(*this) * size_of(type));
  for (size_t direction = 0; direction < directions_; ++direction) {
    if (type == DType::Float32) {
      Pass(*this, call, direction, scratch.data<float>()).run();
    } else {
      Pass(*this, call, direction, scratch.data<double>()).run();
    }
  }
}

}  // namespace onnxlet

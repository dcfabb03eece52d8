// The CPU's driver of RNN, GRU and LSTM: time steps and gates. How the weights are stored and
// multiplied is left to a subclass.
#pragma once

#include "ops/recurrent/recurrent_description.h"

namespace onnxlet {

class Recurrent : public RecurrentDescription {
 public:
  void run(RunCall& call) override;

 protected:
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

  using RecurrentDescription::RecurrentDescription;

  virtual void multiply(RunCall& call, const Product& product) = 0;

  // The gates that a part covers run from the first to before the second.
  std::pair<size_t, size_t> gates_of(Part part) const;

 private:
  template <class T>
  class Pass;
};

}  // namespace onnxlet

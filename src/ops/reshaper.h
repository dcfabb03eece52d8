// Calls an operator's `reshape`, unless its inputs are as they were the last time.
#pragma once

#include <vector>

#include "ops/call.h"
#include "ops/node_reader.h"

namespace onnxlet {

class Reshaper {
 public:
  explicit Reshaper(const NodeReader& node);
  Reshaper(Reshaper&&) noexcept;
  ~Reshaper();

  // Returns what is declared of each output, which lasts until the next call.
  std::span<const Declaration> operator()(Call::Inputs inputs,
                                          FunctionRef<void(ReshapeCall&)> reshape);

  // The inputs whose memory the first output may take.
  uint32_t in_place() const { return in_place_; }

 private:
  bool is_as_last_time(Call::Inputs inputs) const;

  std::vector<Declaration> declared_;
  // The inputs of the last reshape: types, shapes, and the elements that it read.
  std::vector<int64_t> signature_;
  uint32_t constant_inputs_ = 0;
  uint32_t inputs_read_ = 0;
  uint32_t in_place_ = 0;
  bool is_reshaped_ = false;
};

}  // namespace onnxlet

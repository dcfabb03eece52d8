// Lets an operator that computes in one type serve rarer ones, as its row's traits ask.
#pragma once

#include <vector>

#include "ops/op.h"

namespace onnxlet {

class StandIns {
 public:
  static bool are_needed(Traits traits, Call::Inputs inputs);

  // Converts the inputs, with memory from the call if there is one.
  StandIns(Traits traits, Call::Inputs inputs, const RunCall* call);
  ~StandIns();

  Call::Inputs inputs() const { return pointers_; }

  // Converts an output of the stand-in type to that of the first input which it stood in for.
  void restore(Tensor& output) const;

 private:
  Tensor recode(const Tensor& tensor, DType type) const;

  const RunCall* call_;
  DType original_ = DType::Undefined;
  DType stand_in_ = DType::Undefined;
  std::vector<Value> values_;
  std::vector<Value*> pointers_;
};

}  // namespace onnxlet

// An operator made for one node, with what it remembers between runs.
#pragma once

#include <memory>
#include <vector>

#include "ops/op.h"
#include "ops/reshaper.h"

namespace onnxlet {

class Instance {
 public:
  // The node's operator is in the table and is not a lowered one.
  explicit Instance(NodeReader& node);
  Instance(Instance&&) noexcept;
  ~Instance();

  const Op& op() const { return *op_; }
  Traits traits() const { return row_->traits; }

  // Reshapes if need be, allocates the outputs and runs. Bit i of `last_uses` says that input i
  // is not needed afterwards. There is a place for every output of the node.
  void execute(Call::Inputs inputs, uint32_t last_uses, std::span<Value* const> outputs,
               Workspace& workspace);

  // The outputs' types and shapes, for inputs that may be placeholders. One that only a run can
  // tell has an undefined type.
  std::vector<Tensor> infer(Call::Inputs inputs);

  // Whether the first input has a type that the operator's row allows.
  bool takes(Call::Inputs inputs) const;

 private:
  void check_inputs(Call::Inputs inputs) const;
  std::span<const Declaration> reshape(Call::Inputs inputs);
  void run(Call::Inputs inputs, uint32_t last_uses, std::span<Value* const> outputs,
           Workspace& workspace);

  const OpRow* row_;
  Reshaper reshaper_;
  std::unique_ptr<Op> op_;
};

}  // namespace onnxlet

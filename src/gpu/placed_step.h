// One step of a session that has a GPU: its kernel and its weights there, if it has a shader.
#pragma once

#include "gpu/kernel.h"
#include "ops/instance.h"
#include "runtime/accelerator.h"

namespace onnxlet::gpu {

class PlacedStep final : public Placement {
 public:
  // `workspace` is used while the model loads, and not afterwards.
  PlacedStep(const Node& node, Device& device, Workspace& workspace);

  bool holds_constants() const override { return kernel_ != nullptr; }
  Value hold(size_t input, Constant& constant) override;

  // Why the CPU is to run it on these inputs, or nothing.
  std::string obstacle(Call::Inputs inputs, Instance& on_cpu) const;
  bool reads_on_host(size_t input) const { return row_->reads_on_host(input); }
  // Whether it only gives its input another shape.
  bool is_view() const { return row_->weight == Weight::None; }
  bool may_narrow_output() const { return may_narrow_output_; }

  // Reshapes if need be, and encodes. Throws Unsupported if the kernel declines.
  struct Encoded {
    const char* method;
    std::vector<FaultReport> fault_reports;
  };
  // With an `overflow_flag`, the first output is narrowed.
  Encoded encode(Call::Inputs inputs, std::span<Value* const> outputs, Pool& pool, size_t node,
                 uint32_t overflow_flag);

  // A constant that the GPU holds in another order of axes or in a narrower type, or null. The
  // step's own input is then a placeholder, until `restore` has made it from this one's copy on the
  // host.
  Value* permuted(size_t input) const;
  void restore(size_t input, Value& value, Workspace& workspace) const;

 private:
  // The one copy on the GPU that a constant has in this type and order.
  const Value& upload(Constant& constant, DType type, const Shape& order);

  Device& device_;
  Workspace& loading_;
  const KernelRow* row_ = nullptr;
  std::unique_ptr<Kernel> kernel_;
  std::optional<Reshaper> reshaper_;
  std::string obstacle_;  // if there is no kernel
  bool prefers_host_ = false;
  bool may_narrow_output_ = false;
  std::vector<bool> may_narrow_;  // each input
  std::vector<std::shared_ptr<Value>> permuted_;
};

}  // namespace onnxlet::gpu

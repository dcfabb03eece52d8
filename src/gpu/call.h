// What a kernel sees of its inputs and outputs when it encodes its commands.
#pragma once

#include "gpu/memory.h"
#include "ops/call.h"

namespace onnxlet::gpu {

// Gives up on the GPU for this run of the node, which the CPU then computes. `reason` goes into
// the profile. A kernel may do so at any time.
[[noreturn]] void decline(const char* reason);

// Four int32 that a shader fills in when it meets bad data: see shaders/fault.wgsl.
struct FaultReport {
  DeviceTensor words;
  const char* pattern;  // of the message, with a place for the value and one for the bound
};

class EncodeCall : public Call {
 public:
  // `permuted` has what `input` gives in place of an input, where that is not null.
  EncodeCall(Inputs inputs, std::span<const std::shared_ptr<Value>> permuted,
             std::span<Value* const> outputs, Pool& pool, size_t node)
      : Call(inputs), permuted_(permuted), outputs_(outputs), pool_(pool), node_(node) {}

  // It is uploaded if it is only on the host.
  DeviceTensor input(size_t index);
  // The same, but a cache with room to grow comes with that room, as a longer one.
  DeviceTensor cache_input(size_t index);
  // An input's elements if the host has them, as it always does for the row's `host_inputs`.
  const Tensor* on_host(size_t index) const;
  const Value& value(size_t index) const { return at(index); }

  size_t output_count() const { return outputs_.size(); }
  // A declared output, not yet initialised. It never shares its buffer with an input.
  DeviceTensor output(size_t index = 0);
  // For outputs that were not declared. One past the node's last is ignored.
  void set_output(size_t index, Value value);

  DeviceTensor temporary(DType type, const Shape& shape) { return pool_.take(type, shape); }
  // For small tables that a kernel works out on the host.
  DeviceTensor upload(const Tensor& tensor) { return pool_.upload(tensor); }

  // A buffer to bind as `faults`. If a shader reports to it, the run fails with this message.
  DeviceTensor fault_report(const char* pattern);
  std::vector<FaultReport>& fault_reports() { return fault_reports_; }

  const Limits& limits() const { return pool_.device().limits(); }

  // For the profile: the shader of the first dispatch, unless the kernel names its method.
  const char* method = nullptr;

 private:
  friend class Dispatch;

  std::span<const std::shared_ptr<Value>> permuted_;
  std::span<Value* const> outputs_;
  Pool& pool_;
  size_t node_;
  std::vector<FaultReport> fault_reports_;
};

// A value that lies on the GPU alone.
Value to_value(const DeviceTensor& tensor);

}  // namespace onnxlet::gpu

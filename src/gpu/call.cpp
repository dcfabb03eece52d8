#include "gpu/call.h"

#include "core/error.h"
#include "gpu/deferred.h"
#include "gpu/layout.h"

namespace onnxlet::gpu {
namespace {

DeviceTensor as_it_lies(const Value& value) {
  const Tensor& header = value.header();
  const DType type = is_narrowed(value.remote().get()) ? DType::Float16 : header.type();
  return {type, header.shape(), value.remote()};
}

}  // namespace

void decline(const char* reason) { fail(Code::Unsupported, "{}", reason); }

DeviceTensor EncodeCall::input(size_t index) {
  Value& value = index < permuted_.size() && permuted_[index] ? *permuted_[index] : at(index);
  settle(value, pool_, node_);
  close_up(value, pool_, node_);
  if (!value.remote()) value.set_remote(pool_.upload(value.tensor()).buffer);
  return as_it_lies(value);
}

DeviceTensor EncodeCall::cache_input(size_t index) {
  const std::optional<DeviceTensor> slots = slots_of(at(index));
  return slots ? *slots : input(index);
}

const Tensor* EncodeCall::on_host(size_t index) const {
  return has(index) && at(index).header().has_data() ? &at(index).header() : nullptr;
}

DeviceTensor EncodeCall::output(size_t index) {
  Value& value = *outputs_[index];
  const Tensor& header = value.header();
  if (!value.remote()) value.set_remote(pool_.take(header.type(), header.shape()).buffer);
  return as_it_lies(value);
}

void EncodeCall::set_output(size_t index, Value value) {
  if (index < outputs_.size()) *outputs_[index] = std::move(value);
}

DeviceTensor EncodeCall::fault_report(const char* pattern) {
  fault_reports_.push_back({upload(Tensor::zeros(DType::Int32, {4})), pattern});
  return fault_reports_.back().words;
}

Value to_value(const DeviceTensor& tensor) {
  const DType type = is_narrowed(tensor.buffer.get()) ? DType::Float32 : tensor.type;
  Value value(Tensor(type, tensor.shape, Buffer()));
  value.set_remote(tensor.buffer);
  return value;
}

}  // namespace onnxlet::gpu

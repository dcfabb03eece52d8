#include "gpu/call.h"

#include "core/error.h"
#include "gpu/deferred.h"

namespace onnxlet::gpu {

void decline(const char* reason) { fail(Code::Unsupported, "{}", reason); }

DeviceTensor EncodeCall::input(size_t index) {
  Value& value = index < permuted_.size() && permuted_[index] ? *permuted_[index] : at(index);
  settle(value, pool_, node_);
  if (!value.remote()) value.set_remote(pool_.upload(value.tensor()).buffer);
  return {value.header().type(), value.header().shape(), value.remote()};
}

const Tensor* EncodeCall::on_host(size_t index) const {
  return has(index) && at(index).header().has_data() ? &at(index).header() : nullptr;
}

DeviceTensor EncodeCall::output(size_t index) {
  Value& value = *outputs_[index];
  const Tensor& header = value.header();
  if (!value.remote()) value.set_remote(pool_.take(header.type(), header.shape()).buffer);
  return {header.type(), header.shape(), value.remote()};
}

void EncodeCall::set_output(size_t index, Value value) {
  if (index < outputs_.size()) *outputs_[index] = std::move(value);
}

DeviceTensor EncodeCall::fault_report(const char* pattern) {
  fault_reports_.push_back({upload(Tensor::zeros(DType::Int32, {4})), pattern});
  return fault_reports_.back().words;
}

Value to_value(const DeviceTensor& tensor) {
  Value value(Tensor(tensor.type, tensor.shape, Buffer()));
  value.set_remote(tensor.buffer);
  return value;
}

}  // namespace onnxlet::gpu

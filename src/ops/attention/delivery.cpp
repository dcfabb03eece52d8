#include "ops/attention/delivery.h"

#include "kernels/elementwise/convert.h"

namespace onnxlet {

Tensor result_for(RunCall& call, size_t index, DType type) {
  const Tensor& output = call.output(index);
  return output.type() == type ? output : call.temporary(type, output.shape());
}

void deliver(RunCall& call, size_t index, const Tensor& result) {
  Tensor& output = call.output(index);
  if (output.type() == result.type()) return;
  convert(result.type(), result.raw(), output.type(), output.raw(), output.size());
}

}  // namespace onnxlet

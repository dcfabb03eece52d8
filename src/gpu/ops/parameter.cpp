#include "gpu/ops/parameter.h"

#include "core/elements.h"
#include "core/format.h"

namespace onnxlet::gpu {
namespace {

template <class Number>
void set_or_bind(Dispatch& dispatch, EncodeCall& call, const char* name, size_t input,
                 Number otherwise) {
  const Tensor* known = call.on_host(input);
  if (call.has(input) && !(known && known->size() == 1)) {
    dispatch.read(name, call.input(input)).define(name, format("{}(at)", name));
    return;
  }
  const auto number =
      known ? static_cast<Number>(load_double(known->type(), known->raw(), 0)) : otherwise;
  dispatch.set(name, number).define(name, format("p.{}", name));
}

}  // namespace

void set_parameter(Dispatch& dispatch, EncodeCall& call, const char* name, size_t input,
                   int32_t otherwise) {
  set_or_bind(dispatch, call, name, input, otherwise);
}

void set_parameter(Dispatch& dispatch, EncodeCall& call, const char* name, size_t input,
                   float otherwise) {
  set_or_bind(dispatch, call, name, input, otherwise);
}

}  // namespace onnxlet::gpu

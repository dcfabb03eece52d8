#include "ops/refusals.h"

#include "core/error.h"

namespace onnxlet {

void refuse_input(NodeReader& node, size_t index, const char* name) {
  if (node.has_input(index)) fail(Code::Unsupported, "the input {} is not supported", name);
}

void refuse_option(NodeReader& node, const char* name, int64_t usual) {
  const int64_t value = node.integer(name, usual);
  if (value != usual) fail(Code::Unsupported, "{}={} is not supported", name, value);
}

}  // namespace onnxlet

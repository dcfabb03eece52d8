#include "ops/attention/head_attributes.h"

#include "core/error.h"

namespace onnxlet {

int64_t read_head_count(NodeReader& node, const char* name, bool is_optional) {
  const int64_t count = is_optional ? node.integer(name, 0) : node.integer(name);
  require(count >= (is_optional ? 0 : 1) && count <= kMaxElements / 4, "{} may not be {}", name,
          count);
  return count;
}

std::optional<float> read_scale(NodeReader& node) {
  return node.has("scale") ? std::optional(node.real("scale")) : std::nullopt;
}

std::optional<float> read_nonzero_scale(NodeReader& node) {
  return node.real("scale", 0) != 0 ? read_scale(node) : std::nullopt;
}

}  // namespace onnxlet

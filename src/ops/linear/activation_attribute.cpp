#include "ops/linear/activation_attribute.h"

namespace onnxlet {
namespace {

// The fields of Activation, as floats.
constexpr const char* kName = "$activation";

}  // namespace

Activation read_activation(NodeReader& node) {
  node.ignore(kName);
  return activation_of(node.node());
}

Activation activation_of(const Node& node) {
  const Attribute* found = node.find(kName);
  if (!found) return {};
  const std::vector<float>& fields = found->floats;
  return {static_cast<Activation::Kind>(fields[0]), fields[1], fields[2], fields[3], fields[4]};
}

void set_activation(Node& node, Activation activation) {
  if (activation.kind == Activation::Kind::None) {
    node.erase(kName);
    return;
  }
  const float fields[] = {static_cast<float>(activation.kind), activation.alpha, activation.beta,
                          activation.scale, activation.shift};
  node.set_reals(kName, fields);
}

}  // namespace onnxlet

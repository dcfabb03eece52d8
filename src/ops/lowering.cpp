#include "ops/lowering.h"

namespace onnxlet {

Edge* Lowering::needed(size_t index) const {
  require(node_.has_input(index), "input {} is missing", index);
  return node_.input(index);
}

Node& Lowering::add(std::string_view op, std::initializer_list<Edge*> inputs, size_t outputs) {
  return graph_.add_node(node_.node(), op, inputs, outputs);
}

Edge* Lowering::apply(std::string_view op, std::initializer_list<Edge*> inputs) {
  return add(op, inputs).output();
}

Node& Lowering::add_with_attributes(std::string_view op, std::initializer_list<Edge*> inputs) {
  Node& added = add(op, inputs);
  added.attributes = node_.node().attributes;
  for (const Attribute& attribute : added.attributes) node_.ignore(attribute.name.c_str());
  return added;
}

Edge* Lowering::cast(Edge* edge, DType type) {
  return add("Cast", {edge}).set_integer("to", static_cast<int64_t>(type)).output();
}

Edge* Lowering::cast_back(Edge* edge) { return apply("CastLike", {edge, node_.input(0)}); }

Edge* Lowering::scalar(float value) { return graph_.add_constant(Tensor::scalar(value)); }

Edge* Lowering::list(const Shape& values) { return graph_.add_constant(Tensor::from_ints(values)); }

}  // namespace onnxlet

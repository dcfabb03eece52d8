#include "graph/node.h"

#include "core/format.h"
#include "graph/graph.h"

namespace onnxlet {

const Tensor* Edge::known() const {
  return constant && constant->is_loaded() ? &constant->tensor : nullptr;
}

Node* Edge::sole_reader() const {
  return readers.size() == 1 && ports.empty() ? readers[0].node : nullptr;
}

NodeData::~NodeData() = default;

Node::Node() = default;
Node::~Node() = default;

bool Node::is(std::string_view name) const { return op == name; }

Edge* Node::input(size_t index) const { return index < inputs_.size() ? inputs_[index] : nullptr; }

Edge* Node::output(size_t index) const { return index < outputs.size() ? outputs[index] : nullptr; }

size_t Node::own_input_count() const {
  size_t count = inputs_.size();
  for (const Attribute& attribute : attributes) {
    if (attribute.graph) count -= attribute.graph->captures.size();
  }
  return count;
}

void Node::set_input(size_t index, Edge* edge) {
  if (index >= inputs_.size()) {
    places_.resize(index + 1);
    inputs_.resize(index + 1);
  }
  if (Edge* old = std::exchange(inputs_[index], edge)) {
    const Reader last = old->readers.back();
    old->readers[places_[index]] = last;
    last.node->places_[last.input] = places_[index];
    old->readers.pop_back();
  }
  list_as_reader(index);
}

void Node::keep_inputs(size_t count) {
  for (; inputs_.size() > count; inputs_.pop_back()) set_input(inputs_.size() - 1, nullptr);
}

void Node::list_as_reader(size_t index) {
  Edge* edge = inputs_[index];
  if (!edge) return;
  places_[index] = edge->readers.size();
  edge->readers.push_back({this, static_cast<uint32_t>(index)});
}

std::vector<Graph*> Node::subgraphs() const {
  std::vector<Graph*> graphs;
  for (const Attribute& attribute : attributes) {
    if (attribute.graph) graphs.push_back(attribute.graph.get());
  }
  return graphs;
}

const Attribute* Node::find(std::string_view attribute) const {
  for (const Attribute& candidate : attributes) {
    if (candidate.name == attribute) return &candidate;
  }
  return nullptr;
}

int64_t Node::integer(std::string_view attribute, int64_t otherwise) const {
  const Ints values = integers(attribute);
  return values.empty() ? otherwise : values[0];
}

float Node::real(std::string_view attribute, float otherwise) const {
  const Attribute* found = find(attribute);
  return found && !found->floats.empty() ? found->floats[0] : otherwise;
}

std::string_view Node::text(std::string_view attribute, std::string_view otherwise) const {
  const Attribute* found = find(attribute);
  return found && !found->strings.empty() ? found->strings[0] : otherwise;
}

Ints Node::integers(std::string_view attribute) const {
  const Attribute* found = find(attribute);
  return found ? Ints(found->ints) : Ints();
}

Node& Node::set_integer(std::string_view attribute, int64_t value) {
  reset(attribute, Attribute::Kind::Int).ints.push_back(value);
  return *this;
}

Node& Node::set_real(std::string_view attribute, float value) {
  reset(attribute, Attribute::Kind::Float).floats.push_back(value);
  return *this;
}

Node& Node::set_text(std::string_view attribute, std::string_view value) {
  std::string copy(value);
  reset(attribute, Attribute::Kind::String).strings.push_back(std::move(copy));
  return *this;
}

Node& Node::set_integers(std::string_view attribute, Ints values) {
  std::vector<int64_t> copy(values.begin(), values.end());
  reset(attribute, Attribute::Kind::Ints).ints = std::move(copy);
  return *this;
}

Node& Node::set_reals(std::string_view attribute, std::span<const float> values) {
  std::vector<float> copy(values.begin(), values.end());
  reset(attribute, Attribute::Kind::Floats).floats = std::move(copy);
  return *this;
}

Attribute& Node::reset(std::string_view attribute, Attribute::Kind kind) {
  erase(attribute);
  Attribute& added = attributes.emplace_back();
  added.name = attribute;
  added.kind = kind;
  return added;
}

void Node::erase(std::string_view attribute) {
  if (const Attribute* found = find(attribute)) {
    attributes.erase(attributes.begin() + (found - attributes.data()));
  }
}

void Node::become(std::string_view other) {
  origin.op = model_op();
  op = other;
}

std::string Node::label() const { return format("{} node \"{}\"", model_op(), name); }

}  // namespace onnxlet

#include "fuzz/mutator.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "core/dtype.h"
#include "graph/node.h"
#include "ops/table.h"

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t room);

namespace onnxlet {
namespace {

using Type = onnx::TensorProto;

// Repeats or cuts the elements to fit the shape. The seeds have raw data, or strings.
void fit_data(onnx::TensorProto& tensor) {
  double count = 1;
  for (const int64_t dim : tensor.dims()) count *= static_cast<double>(dim);
  if (!(count >= 0 && count <= 4096) || !Type::DataType_IsValid(tensor.data_type())) return;
  if (tensor.data_type() == Type::STRING) {
    while (tensor.string_data_size() < count) tensor.add_string_data("a b");
    while (tensor.string_data_size() > count) tensor.mutable_string_data()->RemoveLast();
    return;
  }
  const auto bits = static_cast<double>(bits_of(static_cast<DType>(tensor.data_type())));
  const auto size = static_cast<size_t>(std::ceil(count * bits / 8));
  std::string& data = *tensor.mutable_raw_data();
  if (data.empty()) data.assign(8, '\0');
  while (data.size() < size) data += data;
  data.resize(size);
}

// Feeds are checked against what inputs declare, so a declaration follows its tensor.
void redeclare_inputs(onnx::GraphProto& graph) {
  for (auto& input : *graph.mutable_input()) {
    for (const auto& tensor : graph.initializer()) {
      if (tensor.name() != input.name()) continue;
      if (input.has_type() && !input.type().has_tensor_type()) continue;
      auto& type = *input.mutable_type()->mutable_tensor_type();
      type.set_elem_type(tensor.data_type());
      if (!type.has_shape()) continue;
      type.mutable_shape()->clear_dim();
      for (const int64_t dim : tensor.dims()) type.mutable_shape()->add_dim()->set_dim_value(dim);
    }
  }
}

template <class T>
void update(std::string& data, size_t index, const auto& change) {
  if (data.size() < sizeof(T)) return;
  char* place = data.data() + index % (data.size() / sizeof(T)) * sizeof(T);
  T value;
  std::memcpy(&value, place, sizeof value);
  value = static_cast<T>(change(value));
  std::memcpy(place, &value, sizeof value);
}

}  // namespace

template <class Field>
void Mutator::rearrange(Field* field) {
  if (field->empty()) return;
  const int index = below(field->size());
  const auto copy = field->Get(index);
  switch (below(3)) {
    case 0: field->erase(field->begin() + index); break;
    case 1: *field->Add() = copy; break;
    default: field->SwapElements(index, below(field->size()));
  }
}

int64_t Mutator::integer(int64_t old) {
  const auto bits = static_cast<uint64_t>(old);
  // Powers of two, and those where 32 and 64 bits end.
  constexpr int kEdges[] = {15, 16, 30, 31, 32, 62, 63};
  const uint64_t power = uint64_t{1} << (below(2) ? below(64) : kEdges[below(std::size(kEdges))]);
  const uint64_t choices[] = {bits + 1, bits - 1, -bits, 0, power + below(3) - 1, -power};
  return below(3) == 0 ? below(24) - 6 : static_cast<int64_t>(choices[below(std::size(choices))]);
}

int64_t Mutator::dimension(int64_t old) {
  return below(8) == 0 ? integer(old) : below(below(2) ? 4 : 36);
}

float Mutator::real(float old) {
  const float power = std::ldexp(1.0F, below(80) - 16);
  const float choices[] = {0, -old, old * 2, old / 3, NAN, INFINITY, -INFINITY, 1e-40F, power};
  return choices[below(std::size(choices))];
}

std::string Mutator::some_name(onnx::GraphProto& graph) {
  if (below(8) == 0) return "";
  if (graph.initializer_size() > 0 && below(2)) return any(graph.mutable_initializer()).name();
  return any(any(graph.mutable_node()).mutable_output());
}

void Mutator::mutate(onnx::ModelProto& model) {
  do {
    switch (below(24)) {
      case 0: model.set_model_version(below(4)); break;
      case 1: any(model.mutable_opset_import()).set_version(1 + below(kLatestOpset + 1)); break;
      default: mutate(*model.mutable_graph());
    }
  } while (below(3) == 0);
  redeclare_inputs(*model.mutable_graph());
}

void Mutator::mutate(onnx::GraphProto& graph) {
  const int choice = below(30);
  if (choice < 8 && graph.initializer_size() > 0) return mutate(any(graph.mutable_initializer()));
  switch (choice) {
    case 8:
    case 9: return resize_everywhere(graph, dimension(below(36)));
    case 10: return toggle_feed(graph);
    case 11: return any(graph.mutable_output()).set_name(some_name(graph));
    case 12: return rearrange(below(2) ? graph.mutable_output() : graph.mutable_input());
    case 13: return retype_everywhere(graph);
    case 14: return rerank_everywhere(graph);
    case 15: return transpose_twice(graph);
    case 19: return move_into_branch(graph);
    case 20: return make_constant_node(graph);
    case 16:
    case 17: return append_node(graph);
    case 18:
      // An empty tensor's other dimensions may be of any size.
      resize_everywhere(graph, 0);
      return resize_everywhere(graph, integer(0));
    default: return mutate(any(graph.mutable_node()), graph);
  }
}

void Mutator::mutate(onnx::NodeProto& node, onnx::GraphProto& graph) {
  const int choice = below(12);
  if (choice < 7 && node.attribute_size() > 0) return mutate(any(node.mutable_attribute()));
  switch (choice % 5) {
    case 0: return rearrange(node.mutable_attribute());
    case 1: return rearrange(below(2) ? node.mutable_input() : node.mutable_output());
    case 2: return node.add_input(some_name(graph));
    case 3: {
      const std::string name = "out" + std::to_string(below(100));
      node.add_output(name);
      return graph.add_output()->set_name(name);
    }
    default: {
      std::string name = some_name(graph);
      any(node.mutable_input()) = std::move(name);
    }
  }
}

void Mutator::mutate(onnx::AttributeProto& attribute) {
  using Kind = onnx::AttributeProto;
  const bool changes_length = below(3) == 0;
  switch (attribute.type()) {
    case Kind::INT: return attribute.set_i(integer(attribute.i()));
    case Kind::FLOAT: return attribute.set_f(real(attribute.f()));
    case Kind::STRING: return mutate_text(*attribute.mutable_s());
    case Kind::TENSOR: return mutate(*attribute.mutable_t());
    case Kind::GRAPH: return mutate(*attribute.mutable_g());
    case Kind::INTS: {
      if (changes_length) return rearrange(attribute.mutable_ints());
      int64_t& value = any(attribute.mutable_ints());
      value = integer(value);
      return;
    }
    case Kind::FLOATS: {
      if (changes_length) return rearrange(attribute.mutable_floats());
      float& value = any(attribute.mutable_floats());
      value = real(value);
      return;
    }
    default:
      if (changes_length) return rearrange(attribute.mutable_strings());
      return mutate_text(any(attribute.mutable_strings()));
  }
}

void Mutator::mutate(onnx::TensorProto& tensor) {
  switch (below(8)) {
    case 0: tensor.set_data_type(1 + below(Type::DataType_MAX)); break;
    case 1: rearrange(tensor.mutable_dims()); break;
    case 2:
    case 3: {
      int64_t& dim = any(tensor.mutable_dims());
      dim = dimension(dim);
      break;
    }
    default: return mutate_element(tensor);
  }
  fit_data(tensor);
}

void Mutator::mutate_element(onnx::TensorProto& tensor) {
  if (tensor.data_type() == Type::STRING) return mutate_text(any(tensor.mutable_string_data()));
  std::string& data = *tensor.mutable_raw_data();
  const auto next_integer = [&](int64_t old) { return integer(old); };
  const auto next_real = [&](auto old) { return real(static_cast<float>(old)); };
  switch (tensor.data_type()) {
    case Type::INT64: return update<int64_t>(data, random_(), next_integer);
    case Type::INT32: return update<int32_t>(data, random_(), next_integer);
    case Type::FLOAT: return update<float>(data, random_(), next_real);
    case Type::DOUBLE: return update<double>(data, random_(), next_real);
    default: return update<int8_t>(data, random_(), next_integer);
  }
}

void Mutator::mutate_text(std::string& text) {
  const size_t size = text.size();
  text.resize(size + 16);
  text.resize(LLVMFuzzerMutate(text.data(), size, text.size()));
}

// Dimensions of one size often have to agree, so this changes them together.
void Mutator::resize_everywhere(onnx::GraphProto& graph, int64_t size) {
  if (graph.initializer_size() == 0) return;
  const int64_t old = any(any(graph.mutable_initializer()).mutable_dims());
  for (auto& tensor : *graph.mutable_initializer()) {
    for (int64_t& dim : *tensor.mutable_dims()) dim = dim == old ? size : dim;
    fit_data(tensor);
  }
}

void Mutator::retype_everywhere(onnx::GraphProto& graph) {
  if (graph.initializer_size() == 0) return;
  const int old = any(graph.mutable_initializer()).data_type();
  const int type = 1 + below(Type::DataType_MAX);
  for (auto& tensor : *graph.mutable_initializer()) {
    if (tensor.data_type() == old) tensor.set_data_type(type);
    fit_data(tensor);
  }
}

// Gives the tensors of one rank more axes at the end, or fewer.
void Mutator::rerank_everywhere(onnx::GraphProto& graph) {
  if (graph.initializer_size() == 0) return;
  const int old = any(graph.mutable_initializer()).dims_size();
  const int rank = below(4) == 0 ? below(kMaxRank + 2) : below(old + 2);
  for (auto& tensor : *graph.mutable_initializer()) {
    if (tensor.dims_size() == old) tensor.mutable_dims()->Resize(rank, 1);
    fit_data(tensor);
  }
}

// Stores a tensor with its axes shuffled, behind a Transpose that the optimizer will try to move.
void Mutator::transpose_twice(onnx::GraphProto& graph) {
  if (graph.initializer_size() == 0) return;
  auto& tensor = any(graph.mutable_initializer());
  const std::string name = "transposed" + std::to_string(below(1000));
  for (auto& node : *graph.mutable_node()) {
    std::ranges::replace(*node.mutable_input(), tensor.name(), name);
  }
  auto& transpose = *graph.add_node();
  transpose.set_op_type("Transpose");
  transpose.add_input(tensor.name());
  transpose.add_output(name);
  auto& perm = *transpose.add_attribute();
  perm.set_name("perm");
  perm.set_type(onnx::AttributeProto::INTS);
  auto& order = *perm.mutable_ints();
  order.Resize(tensor.dims_size(), 0);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random_);
  const auto dims = tensor.dims();
  for (int i = 0; i < dims.size(); ++i) tensor.set_dims(static_cast<int>(order[i]), dims[i]);
}

// Any operator of the default domain, even one that no seed has, comes to read an output.
void Mutator::append_node(onnx::GraphProto& graph) {
  std::vector<const OpRow*> rows;
  for_each_row([&](const OpRow& row) {
    if (!std::strchr(row.name, '.')) rows.push_back(&row);
  });
  const OpRow& row = *rows[below(static_cast<int>(rows.size()))];
  auto& output = any(graph.mutable_output());
  onnx::NodeProto node;
  node.set_op_type(row.name);
  node.add_input(output.name());
  while (node.input_size() < row.arity.least_inputs) node.add_input(some_name(graph));
  node.add_output("appended" + std::to_string(below(1000)));
  output.set_name(node.output(0));
  *graph.add_node() = std::move(node);
}

// Puts a node into both branches of an If, whose condition is a constant or a feed.
void Mutator::move_into_branch(onnx::GraphProto& graph) {
  onnx::NodeProto& node = any(graph.mutable_node());
  onnx::NodeProto choice;
  choice.set_op_type("If");
  *choice.mutable_output() = node.output();
  for (const char* name : {"then_branch", "else_branch"}) {
    auto& branch = *choice.add_attribute();
    branch.set_name(name);
    *branch.mutable_g()->add_node() = node;
    branch.set_type(onnx::AttributeProto::GRAPH);
    for (const std::string& output : node.output())
      branch.mutable_g()->add_output()->set_name(output);
  }
  auto& condition = *graph.add_initializer();
  condition.set_name("condition" + std::to_string(below(1000)));
  condition.set_data_type(Type::BOOL);
  condition.set_raw_data(std::string(1, static_cast<char>(below(2))));
  if (below(2)) graph.add_input()->set_name(condition.name());
  choice.add_input(condition.name());
  node = std::move(choice);
}

void Mutator::make_constant_node(onnx::GraphProto& graph) {
  if (graph.initializer_size() == 0) return;
  auto& initializers = *graph.mutable_initializer();
  const auto tensor = initializers.begin() + below(initializers.size());
  auto& node = *graph.add_node();
  node.set_op_type("Constant");
  node.add_output(tensor->name());
  auto& value = *node.add_attribute();
  value.set_name("value");
  value.set_type(onnx::AttributeProto::TENSOR);
  *value.mutable_t() = *tensor;
  initializers.erase(tensor);
}

// Makes a feed a constant, or a constant a feed.
void Mutator::toggle_feed(onnx::GraphProto& graph) {
  if (graph.initializer_size() == 0) return;
  const std::string& name = any(graph.mutable_initializer()).name();
  auto& inputs = *graph.mutable_input();
  for (auto input = inputs.begin(); input != inputs.end(); ++input) {
    if (input->name() != name) continue;
    inputs.erase(input);
    return;
  }
  inputs.Add()->set_name(name);
}

void Mutator::cross(onnx::ModelProto& model, const onnx::ModelProto& other) {
  onnx::GraphProto& graph = *model.mutable_graph();
  onnx::GraphProto donor = other.graph();
  onnx::NodeProto& node = any(donor.mutable_node());
  if (below(2) && node.attribute_size() > 0) {
    *any(graph.mutable_node()).add_attribute() = any(node.mutable_attribute());
    return;
  }
  // The node brings its other inputs along, under new names.
  const std::string suffix = std::to_string(below(1000));
  for (int i = 1; i < node.input_size(); ++i) {
    for (const auto& tensor : donor.initializer()) {
      if (tensor.name() != node.input(i)) continue;
      *node.mutable_input(i) += suffix;
      (*graph.add_initializer() = tensor).set_name(node.input(i));
      break;
    }
  }
  auto& output = any(graph.mutable_output());
  if (node.input_size() == 0 || node.output_size() == 0) return;
  node.set_input(0, output.name());
  for (std::string& name : *node.mutable_output()) name += suffix;
  output.set_name(node.output(0));
  *graph.add_node() = node;
}

}  // namespace onnxlet

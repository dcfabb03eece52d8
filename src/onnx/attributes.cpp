#include "onnx/attributes.h"

#include "core/error.h"

namespace onnxlet {
namespace {

using Kind = Attribute::Kind;
using Proto = onnx::AttributeProto;

// The first IR version had no type field.
Proto::AttributeType type_of(const Proto& proto) {
  if (proto.type() != Proto::UNDEFINED) return proto.type();
  if (proto.has_i()) return Proto::INT;
  if (proto.has_f()) return Proto::FLOAT;
  if (proto.has_s()) return Proto::STRING;
  if (proto.has_t()) return Proto::TENSOR;
  if (proto.has_g()) return Proto::GRAPH;
  if (proto.floats_size() > 0) return Proto::FLOATS;
  return proto.strings_size() > 0 ? Proto::STRINGS : Proto::INTS;
}

}  // namespace

Attribute import_attribute(const Proto& proto, TensorImporter& tensors) {
  Attribute attribute;
  switch (type_of(proto)) {
    case Proto::INT:
      attribute.kind = Kind::Int;
      attribute.ints.push_back(proto.i());
      break;
    case Proto::INTS:
      attribute.kind = Kind::Ints;
      for (const int64_t value : proto.ints()) attribute.ints.push_back(value);
      break;
    case Proto::FLOAT:
      attribute.kind = Kind::Float;
      attribute.floats.push_back(proto.f());
      break;
    case Proto::FLOATS:
      attribute.kind = Kind::Floats;
      for (const float value : proto.floats()) attribute.floats.push_back(value);
      break;
    case Proto::STRING:
      attribute.kind = Kind::String;
      attribute.strings.push_back(proto.s());
      break;
    case Proto::STRINGS:
      attribute.kind = Kind::Strings;
      for (const std::string& value : proto.strings()) attribute.strings.push_back(value);
      break;
    case Proto::TENSOR:
      attribute.kind = Kind::Tensor;
      attribute.tensor = tensors.dense(proto.t());
      break;
    case Proto::SPARSE_TENSOR:
      attribute.kind = Kind::Tensor;
      attribute.tensor = tensors.sparse(proto.sparse_tensor());
      break;
    case Proto::GRAPH: attribute.kind = Kind::Graph; break;
    default: break;
  }
  return attribute;
}

std::shared_ptr<Constant> constant_from(const Attribute& attribute) {
  // In the order of Attribute::Kind.
  constexpr const char* kNames[] = {"value_int",    "value_ints",    "value_float", "value_floats",
                                    "value_string", "value_strings", "value"};
  const auto kind = static_cast<size_t>(attribute.kind);
  if (attribute.tensor && attribute.name == "sparse_value") return attribute.tensor;
  require(kind < std::size(kNames) && attribute.name == kNames[kind],
          "Constant has no attribute \"{}\" of this type", attribute.name);
  if (attribute.tensor) return attribute.tensor;

  const std::vector<std::string_view> strings(attribute.strings.begin(), attribute.strings.end());
  const size_t count = attribute.ints.size() + attribute.floats.size() + strings.size();
  const Shape shape = kind % 2 == 0 ? Shape() : Shape{static_cast<int64_t>(count)};
  constexpr DType kTypes[] = {DType::Int64, DType::Float32, DType::String};
  const void* lists[] = {attribute.ints.data(), attribute.floats.data(), strings.data()};
  return make_constant(Tensor::copy_of(kTypes[kind / 2], shape, lists[kind / 2]));
}

}  // namespace onnxlet

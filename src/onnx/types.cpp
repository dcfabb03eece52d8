#include "onnx/types.h"

namespace onnxlet {
namespace {

DType element_type(int code) { return code == 0 ? DType::Undefined : dtype_from_code(code); }

std::vector<Dimension> import_shape(const onnx::TensorShapeProto& proto) {
  std::vector<Dimension> shape;
  for (const auto& dim : proto.dim()) {
    // Exporters write -1 for a size that is not fixed.
    const bool is_fixed = dim.has_dim_value() && dim.dim_value() >= 0;
    shape.push_back({is_fixed ? dim.dim_value() : kUnknownDim, dim.dim_param()});
  }
  return shape;
}

}  // namespace

ValueType import_type(const onnx::TypeProto& proto) {
  ValueType type;
  const onnx::TypeProto* inner = nullptr;
  if (proto.has_tensor_type()) {
    type.kind = ValueType::Kind::Tensor;
    type.element = element_type(proto.tensor_type().elem_type());
    if (proto.tensor_type().has_shape()) type.shape = import_shape(proto.tensor_type().shape());
  } else if (proto.has_sequence_type()) {
    type.kind = ValueType::Kind::Sequence;
    inner = &proto.sequence_type().elem_type();
  } else if (proto.has_map_type()) {
    type.kind = ValueType::Kind::Map;
    type.element = element_type(proto.map_type().key_type());
    inner = &proto.map_type().value_type();
  } else if (proto.has_optional_type()) {
    type.kind = ValueType::Kind::Optional;
    inner = &proto.optional_type().elem_type();
  }
  if (inner) type.inner = std::make_shared<ValueType>(import_type(*inner));
  return type;
}

}  // namespace onnxlet

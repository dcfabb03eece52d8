#include "runtime/feeds.h"

#include "core/error.h"

namespace onnxlet {
namespace {

using Kind = ValueType::Kind;

std::string describe(const std::vector<Dimension>& shape) {
  std::string text;
  for (const Dimension& dim : shape) {
    if (!text.empty()) text += ',';
    if (dim.size != kUnknownDim) {
      text += format("{}", dim.size);
    } else {
      text += dim.symbol.empty() ? "?" : dim.symbol;
    }
  }
  return text;
}

void check_kind(const std::string& name, const Value& value, Value::Kind wanted) {
  if (value.kind() == wanted) return;
  reject("input \"{}\" is {}, the model wants {}", name, name_of(value.kind()), name_of(wanted));
}

void check_element(const std::string& name, const Tensor& tensor, DType wanted) {
  if (wanted == DType::Undefined || tensor.type() == wanted) return;
  reject("input \"{}\" has type {}, the model wants {}", name, tensor.type(), wanted);
}

void check_shape(const std::string& name, const Shape& shape,
                 const std::vector<Dimension>& wanted) {
  bool fits = shape.size() == wanted.size();
  for (size_t i = 0; fits && i < shape.size(); ++i) {
    fits = wanted[i].size == kUnknownDim || wanted[i].size == shape[i];
  }
  if (fits) return;
  reject("input \"{}\" has shape {}, the model wants [{}]", name, shape, describe(wanted));
}

// The shapes declared for a sequence's tensors are not checked: exporters give that of just one.
void check(const std::string& name, const Value& value, const ValueType& type) {
  switch (type.kind) {
    case Kind::Unknown: break;
    case Kind::Tensor:
      check_kind(name, value, Value::Kind::Tensor);
      check_element(name, value.header(), type.element);
      break;
    case Kind::Sequence:
      check_kind(name, value, Value::Kind::Sequence);
      for (const Value& item : value.items()) check(name, item, *type.inner);
      break;
    case Kind::Map:
      check_kind(name, value, Value::Kind::Map);
      if (value.map_keys().size() == 0) break;
      check_element(name, value.map_keys(), type.element);
      check_element(name, value.map_values(), type.inner->element);
      break;
    case Kind::Optional:
      if (!value.is_none()) check(name, value, *type.inner);
      break;
  }
}

}  // namespace

bool has_checked_shape(const Port& input) {
  return input.declared.shape && !input.declared.shape->empty();
}

void accept_feed(const Port& input, Value& feed) {
  check(input.name, feed, input.declared);
  if (has_checked_shape(input)) {
    check_shape(input.name, feed.header().shape(), *input.declared.shape);
  } else if (input.declared.shape && feed.header().shape() == Shape{1}) {
    feed.tensor() = feed.tensor().reshaped({});
  }
}

}  // namespace onnxlet

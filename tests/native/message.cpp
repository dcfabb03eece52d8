#include "message.h"

#include <cstring>

namespace onnxlet {

int64_t MessageReader::number() {
  int64_t number = 0;
  std::memcpy(&number, rest_.data(), sizeof number);
  rest_.remove_prefix(sizeof number);
  return number;
}

std::string_view MessageReader::bytes() {
  const auto size = static_cast<size_t>(number());
  const std::string_view bytes = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return bytes;
}

Value MessageReader::value() {
  const auto kind = static_cast<Value::Kind>(number());
  if (kind == Value::Kind::None) return {};
  if (kind == Value::Kind::Sequence) return Value::sequence(values());
  if (kind == Value::Kind::Map) {
    const std::vector<Value> parts = values();
    return Value::map(parts[0].tensor(), parts[1].tensor());
  }
  const auto type = static_cast<DType>(number());
  Shape shape;
  for (int64_t rank = number(); rank > 0; --rank) shape.push_back(number());
  if (type != DType::String) return Tensor::copy_of(type, shape, bytes().data());
  Tensor strings(type, shape);
  for (std::string_view& text : strings.elements<std::string_view>()) text = bytes();
  strings.own_strings();
  return strings;
}

std::vector<Value> MessageReader::values() {
  std::vector<Value> values(static_cast<size_t>(number()));
  for (Value& item : values) item = value();
  return values;
}

void MessageWriter::number(int64_t number) {
  message.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void MessageWriter::bytes(std::string_view bytes) {
  number(bytes.size());
  message += bytes;
}

void MessageWriter::value(const Value& value) {
  number(static_cast<int64_t>(value.kind()));
  if (value.kind() == Value::Kind::Sequence) values(value.items());
  if (value.kind() == Value::Kind::Map) values({{value.map_keys(), value.map_values()}});
  if (!value.is_tensor()) return;
  const Tensor& tensor = value.tensor();
  number(static_cast<int64_t>(tensor.type()));
  number(tensor.rank());
  for (const int64_t dim : tensor.shape()) number(dim);
  if (tensor.type() == DType::String) {
    for (const std::string_view text : tensor.elements<std::string_view>()) bytes(text);
  } else {
    bytes({reinterpret_cast<const char*>(tensor.raw()), tensor.bytes()});
  }
}

void MessageWriter::values(std::span<const Value> values) {
  number(values.size());
  for (const Value& item : values) value(item);
}

std::string encoded(std::span<const Value> values) {
  MessageWriter writer;
  writer.values(values);
  return std::move(writer.message);
}

}  // namespace onnxlet

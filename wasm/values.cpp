#include "values.h"

namespace onnxlet {
namespace {

// Value::Kind, then the two ways to name a resident value, a tensor in a caller's GPU buffer, and
// an output that is resident though the caller has not asked for that.
enum class Tag : uint8_t { None, Tensor, Sequence, Map, Resident, Consumed, OnGpu, Kept };

Tensor read_tensor(Request& request, BufferPool& pool) {
  const auto type = static_cast<DType>(request.integer());
  const Shape shape = request.shape();
  if (type == DType::String) {
    Tensor strings(type, shape);
    for (std::string_view& text : strings.elements<std::string_view>()) text = request.text();
    strings.own_strings();
    return strings;
  }
  Tensor tensor(type, shape, request.buffer(pool));
  if (type == DType::Bool) {
    for (uint8_t& byte : std::span(tensor.buffer().data<uint8_t>(), tensor.size())) {
      byte = byte != 0;
    }
  }
  return tensor;
}

void write_header(Reply& reply, const Tensor& tensor) {
  reply.number(static_cast<int>(tensor.type()));
  reply.shape(tensor.shape());
}

void write_tensor(Reply& reply, const Tensor& tensor) {
  write_header(reply, tensor);
  if (tensor.type() != DType::String) {
    reply.lend(tensor.buffer());
    return;
  }
  for (const std::string_view text : tensor.elements<std::string_view>()) reply.text(text);
}

// Null for an address of 0.
Value* read_resident(Request& request) {
  return reinterpret_cast<Value*>(request.size());  // NOLINT(performance-no-int-to-ptr)
}

// The buffer is a caller's, or else that of a resident value of another shape.
Value read_on_gpu(Request& request) {
  const auto type = static_cast<DType>(request.integer());
  Value value(Tensor(type, request.shape(), Buffer()));
  const Remote buffer{static_cast<uint32_t>(request.integer())};
  const Value* owner = read_resident(request);
  value.set_remote(owner ? owner->remote() : std::make_shared<Remote>(buffer));
  return value;
}

}  // namespace

Value read_value(Request& request, BufferPool& pool) {
  switch (static_cast<Tag>(request.integer())) {
    case Tag::None:
    case Tag::Kept: break;
    case Tag::Tensor: return read_tensor(request, pool);
    case Tag::Sequence: {
      std::vector<Value> items(request.size());
      for (Value& item : items) item = read_value(request, pool);
      return Value::sequence(std::move(items));
    }
    case Tag::Map: {
      Tensor keys = read_tensor(request, pool);
      return Value::map(std::move(keys), read_tensor(request, pool));
    }
    case Tag::Resident: return *read_resident(request);
    case Tag::Consumed: return std::exchange(*read_resident(request), {});
    case Tag::OnGpu: return read_on_gpu(request);
  }
  return {};
}

void write_value(Reply& reply, const Value& value) {
  reply.number(static_cast<int>(value.kind()));
  switch (value.kind()) {
    case Value::Kind::None: break;
    case Value::Kind::Tensor: write_tensor(reply, value.tensor()); break;
    case Value::Kind::Sequence:
      reply.number(value.items().size());
      for (const Value& item : value.items()) write_value(reply, item);
      break;
    case Value::Kind::Map:
      write_tensor(reply, value.map_keys());
      write_tensor(reply, value.map_values());
      break;
  }
}

void write_resident(Reply& reply, const Value& value, bool is_asked_for) {
  reply.number(static_cast<int>(is_asked_for ? Tag::Resident : Tag::Kept));
  write_header(reply, value.header());
  reply.address(&value);
  if (!is_asked_for) {
    reply.address(value.reserve().get());
    return;
  }
  const Remote* buffer = value.remote().get();
  reply.number(buffer ? buffer->id : 0);
  if (!buffer) return;
  reply.number(buffer->heads);
  reply.number(buffer->pitch);
}

}  // namespace onnxlet

#include "gpu/dispatch.h"

#include <bit>

namespace onnxlet::gpu {
namespace {

constexpr size_t kElementThreads = 128;

}  // namespace

Dispatch::Dispatch(EncodeCall& call, const char* shader) : call_(call) {
  if (!call.method) call.method = shader;
  buffers_.reserve(8);
  bound_.reserve(8);
  uniforms_.reserve(kUniformAlignment / sizeof(uint32_t));
  recipe_ = shader;
  length_ = recipe_.size();
  recipe_.resize(768);
  // The first word is the count that `finish` gives.
  uniforms_.push_back(0);
}

Dispatch& Dispatch::read(std::string_view name, const DeviceTensor& tensor, Lanes lanes) {
  return bind("read", name, tensor, lanes);
}

Dispatch& Dispatch::write(std::string_view name, const DeviceTensor& tensor, Lanes lanes) {
  const uint32_t flag = tensor.buffer->overflow_flag;
  if (flag == 0) return bind("write", name, tensor, lanes);
  // The flag takes the next binding.
  bind("narrow", name, tensor, lanes);
  buffers_.push_back(flag);
  return *this;
}

Dispatch& Dispatch::write_atomically(std::string_view name, const DeviceTensor& tensor) {
  return bind("atomic", name, tensor, Lanes::One);
}

Dispatch& Dispatch::set(std::string_view name, float value) {
  return set_word(name, "f32", std::bit_cast<uint32_t>(value));
}

Dispatch& Dispatch::set4(std::string_view name, int64_t x, int64_t y, int64_t z, int64_t w) {
  note({"set", name, "vec4i"});
  uniforms_.resize(divide_up(uniforms_.size(), 4) * 4);
  for (const int64_t value : {x, y, z, w}) uniforms_.push_back(static_cast<uint32_t>(value));
  return *this;
}

Dispatch& Dispatch::set_list(std::string_view name, Ints values, size_t capacity) {
  if (values.size() > capacity) decline("its shader takes fewer axes");
  const size_t vectors = divide_up(capacity, 4);
  note({"list", name, std::to_string(vectors)});
  size_t next = divide_up(uniforms_.size(), 4) * 4;
  uniforms_.resize(next + 4 * vectors);
  for (const int64_t value : values) uniforms_[next++] = static_cast<uint32_t>(value);
  return *this;
}

Dispatch& Dispatch::define(std::string_view name, std::string_view line) {
  note({"define", name, line});
  return *this;
}

Dispatch& Dispatch::define(std::string_view name, int64_t value) {
  return define(name, std::to_string(value));
}

void Dispatch::each(size_t count) {
  note({"each"});
  define("THREADS", kElementThreads).finish(count, divide_up(count, kElementThreads));
}

void Dispatch::groups(size_t count, size_t threads) {
  define("THREADS", static_cast<int64_t>(threads)).finish(count, count);
}

Dispatch& Dispatch::bind(const char* access, std::string_view name, const DeviceTensor& tensor,
                         Lanes lanes) {
  note({access, name, name_of(tensor.type), lanes == Lanes::Four ? "4" : "1"});
  buffers_.push_back(tensor.buffer->id);
  bound_.push_back(tensor.buffer);
  return *this;
}

Dispatch& Dispatch::set_word(std::string_view name, const char* type, uint32_t bits) {
  note({"set", name, type});
  uniforms_.push_back(bits);
  return *this;
}

// Every run writes each recipe anew, and appending word by word took a fifth of the host's time.
void Dispatch::note(std::initializer_list<std::string_view> words) {
  size_t end = length_;
  for (const std::string_view word : words) end += 1 + word.size();
  if (end > recipe_.size()) recipe_.resize(2 * end);
  char* next = recipe_.data() + std::exchange(length_, end);
  char separator = '\n';
  for (const std::string_view word : words) {
    *next++ = std::exchange(separator, ' ');
    for (const char letter : word) *next++ = letter;
  }
}

void Dispatch::finish(size_t count, size_t workgroups) {
  if (count == 0) return;
  if (buffers_.size() > call_.limits().bindings) decline("it has more tensors than a shader binds");
  if (count > INT32_MAX) decline("it has more work than a dispatch counts");
  if (uniforms_.size() * sizeof(uint32_t) > kUniformBytes) decline("it has too many settings");
  recipe_.resize(length_);
  uniforms_[0] = static_cast<uint32_t>(count);
  call_.pool_.device().dispatch(recipe_, buffers_, uniforms_, workgroups, call_.node_);
}

}  // namespace onnxlet::gpu

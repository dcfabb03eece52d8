#include "gpu/device.h"

#include <algorithm>

namespace onnxlet::gpu {
namespace {

size_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

// WebGPU copies whole words. A Buffer has the slack for it.
size_t in_words(size_t bytes) { return (bytes + 3) / 4 * 4; }

}  // namespace

std::shared_ptr<Remote> Device::create(size_t bytes) {
  if (dropped_.capacity() <= live_buffers_) dropped_.reserve(2 * live_buffers_ + 64);
  const uint32_t id = last_buffer_ += 2;
  // Any buffer can then be bound as vectors of four.
  add(Command::Create, {id, std::max<size_t>((bytes + 15) / 16 * 16, 16)});
  ++live_buffers_;
  return {new Remote{id}, [this](const Remote* buffer) {
            dropped_.push_back(buffer->id);
            delete buffer;
          }};
}

void Device::require_room(uint64_t bytes) {
  add(Command::Require, {static_cast<size_t>(std::min<uint64_t>(bytes >> 10, UINT32_MAX))});
}

void Device::upload(const Tensor& source, const Remote& target) {
  if (source.size() == 0) return;
  list_.uploaded.push_back(source.buffer());
  add(Command::Upload, {target.id, address_of(source.raw()), in_words(source.bytes())});
}

void Device::download(const Remote& source, Tensor& target) {
  add(Command::Download, {source.id, address_of(target.raw()), target.bytes()});
}

void Device::copy(const Remote& source, const Remote& target, size_t bytes) {
  if (bytes > 0) add(Command::Copy, {source.id, target.id, in_words(bytes)});
}

void Device::dispatch(const std::string& recipe, std::span<const uint32_t> buffers,
                      std::span<const uint32_t> uniforms, size_t workgroups, size_t node) {
  constexpr size_t kStep = kUniformAlignment / sizeof(uint32_t);
  const size_t program = program_for(recipe);
  const size_t start = list_.uniforms.size();
  list_.uniforms.resize(start + (uniforms.size() + kStep - 1) / kStep * kStep);
  std::ranges::copy(uniforms, list_.uniforms.data() + start);
  // A failed allocation may not leave half a command.
  const size_t end = list_.words.size() + 6 + buffers.size();
  if (list_.words.capacity() < end) list_.words.reserve(2 * end);
  add(Command::Dispatch, {program, start * sizeof(uint32_t), workgroups, node, buffers.size()});
  list_.words.insert(list_.words.end(), buffers.begin(), buffers.end());
  ++list_.dispatches;
}

const CommandList& Device::take_commands() {
  for (; !dropped_.empty(); dropped_.pop_back(), --live_buffers_) {
    add(Command::Destroy, {dropped_.back()});
  }
  std::swap(list_, taken_);
  list_.words.clear();
  list_.uniforms.clear();
  list_.uploaded.clear();
  list_.dispatches = 0;
  ++list_number_;
  return taken_;
}

void Device::add(Command command, std::initializer_list<size_t> words) {
  size_t next = list_.words.size();
  list_.words.resize(next + 1 + words.size());
  list_.words[next] = static_cast<uint32_t>(command);
  for (const size_t word : words) list_.words[++next] = static_cast<uint32_t>(word);
}

size_t Device::program_for(const std::string& recipe) {
  const size_t program = std::ranges::find(recipes_, recipe) - recipes_.begin();
  if (program < recipes_.size()) return program;
  list_.words.reserve(list_.words.size() + 4);
  const std::string& kept = recipes_.emplace_back(recipe);
  add(Command::Define, {program, address_of(kept.data()), kept.size()});
  return program;
}

}  // namespace onnxlet::gpu

#include "gpu/memory.h"

#include <algorithm>
#include <bit>

#include "core/error.h"

namespace onnxlet::gpu {
namespace {

// A buffer is kept through this many runs without a use, for callers that take turns with shapes.
constexpr uint32_t kIdleRuns = 2;

// One of eight sizes to an octave, so that a tensor that grows slowly seldom needs a new buffer.
size_t capacity_for(size_t bytes) {
  const size_t step = std::max<size_t>(std::bit_floor(bytes) / 8, 256);
  return std::max((bytes + step - 1) / step * step, step);
}

}  // namespace

DeviceTensor DeviceTensor::bits() const {
  using enum DType;
  const size_t width = size_of(type);
  return {width == 1 ? Uint8 : width == 2 ? Uint16 : width == 4 ? Uint32 : Uint64, shape, buffer};
}

DeviceTensor Pool::take(DType type, const Shape& shape, bool is_for_upload) {
  const uint64_t bytes = byte_size(type, shape.count());
  const size_t most = device_.limits().buffer_bytes;
  if (bytes > most) {
    fail(Code::Unsupported, "a tensor of {} bytes is past the GPU's limit of {}", bytes, most);
  }
  const size_t capacity = std::min(capacity_for(bytes), most);
  const uint32_t list = device_.list_number();
  const auto fits = [&](const Entry& entry) {
    return entry.is_idle() && entry.capacity >= bytes && entry.capacity / 2 <= capacity &&
           !(is_for_upload && entry.last_list == list);
  };
  auto entry = std::ranges::find_if(entries_, fits);
  if (entry == entries_.end())
    entry = entries_.insert(entry, {device_.create(capacity), capacity, 0, 0});
  *entry->buffer = {entry->buffer->id};
  entry->last_list = list;
  entry->last_run = run_;
  return {type, shape, entry->buffer};
}

DeviceTensor Pool::upload(const Tensor& tensor) {
  DeviceTensor copy = take(tensor.type(), tensor.shape(), true);
  device_.upload(tensor, *copy.buffer);
  return copy;
}

void Pool::note_uses() {
  for (Entry& entry : entries_) {
    if (!entry.is_idle()) entry.last_list = device_.list_number();
  }
}

bool Pool::has(const std::shared_ptr<Remote>& buffer) const {
  return std::ranges::find(entries_, buffer, &Entry::buffer) != entries_.end();
}

void Pool::trim() {
  for (Entry& entry : entries_) {
    if (!entry.is_idle()) entry.last_run = run_;
  }
  std::erase_if(entries_, [&](const Entry& entry) { return run_ - entry.last_run >= kIdleRuns; });
  ++run_;
}

}  // namespace onnxlet::gpu

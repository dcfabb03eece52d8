#include "wire.h"

#include <algorithm>
#include <cstring>

namespace onnxlet {
namespace {

// Lists that have grown past this are not kept for the next call.
constexpr size_t kKeptItems = 4096;

// Text has room for a terminator, which Emscripten's encoder writes.
size_t words_for(size_t bytes) { return bytes / sizeof(double) + 1; }

template <class T>
void recycle(std::vector<T>& list) {
  if (list.capacity() > kKeptItems) list = std::vector<T>();
  list.clear();
}

}  // namespace

void* Request::resize(size_t bytes) {
  Buffer resized(bytes);
  std::copy_n(inbox_.data(), std::min(bytes, inbox_.capacity()), resized.data());
  inbox_ = std::move(resized);
  return inbox_.data();
}

size_t Request::stage(Buffer buffer) {
  staged_.push_back(std::move(buffer));
  return staged_.size();
}

void Request::reset() {
  position_ = 0;
  recycle(staged_);
}

std::string_view Request::text() {
  const size_t length = size();
  const char* start = inbox_.data<char>() + position_ * sizeof(double);
  position_ += words_for(length);
  return {start, length};
}

Shape Request::shape() {
  Shape dims;
  for (size_t rank = size(); rank > 0; --rank) dims.push_back(integer());
  return dims;
}

Buffer Request::buffer(BufferPool& pool) {
  if (const size_t number = size()) return std::move(staged_[number - 1]);
  const std::string_view bytes = text();
  Buffer copy = pool.take(bytes.size());
  std::memcpy(copy.data(), bytes.data(), bytes.size());
  return copy;
}

void Reply::reset() {
  recycle(words_);
  recycle(lent_);
}

void Reply::number(double value) { words_.push_back(value); }

void Reply::address(const void* pointer) { number(reinterpret_cast<uintptr_t>(pointer)); }

void Reply::text(std::string_view text) {
  number(text.size());
  const size_t start = words_.size();
  words_.resize(start + words_for(text.size()));
  text.copy(reinterpret_cast<char*>(&words_[start]), text.size());
}

void Reply::shape(const Shape& shape) {
  number(shape.size());
  for (const int64_t dim : shape) number(static_cast<double>(dim));
}

void Reply::lend(const Buffer& buffer) {
  lent_.push_back(buffer);
  address(buffer.data());
}

}  // namespace onnxlet

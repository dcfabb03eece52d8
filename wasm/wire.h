// The messages between JavaScript and the runtime: flat lists of doubles, with bytes in between.
// js/bridge/wire.ts is the other end.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/buffer.h"
#include "core/shape.h"

namespace onnxlet {

// The arguments of a call, which JavaScript writes straight into `inbox`.
class Request {
 public:
  // Resizes the inbox, which keeps what it holds, and returns it.
  void* resize(size_t bytes);
  // Takes a block for bytes that are too many to copy twice, and returns its number.
  size_t stage(Buffer buffer);
  // Drops the staged blocks, and starts the next message.
  void reset();

  int64_t integer() { return static_cast<int64_t>(inbox_.data<double>()[position_++]); }
  size_t size() { return static_cast<size_t>(integer()); }
  bool flag() { return integer() != 0; }
  std::string_view text();
  Shape shape();
  // Bytes that were staged, or else a copy from `pool` of those in the message.
  Buffer buffer(BufferPool& pool);

 private:
  Buffer inbox_;
  size_t position_ = 0;
  std::vector<Buffer> staged_;
};

// The results of a call, which last until the next.
class Reply {
 public:
  void reset();
  const double* data() const { return words_.data(); }

  void number(double value);
  void address(const void* pointer);
  void text(std::string_view text);
  void shape(const Shape& shape);
  // The address of a block, which is kept for as long as the reply.
  void lend(const Buffer& buffer);

 private:
  std::vector<double> words_;
  std::vector<Buffer> lent_;
};

}  // namespace onnxlet

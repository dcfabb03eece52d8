// What host.cpp and library.js send each other: 64-bit numbers, and bytes behind their length.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"

namespace onnxlet {

class MessageReader {
 public:
  explicit MessageReader(std::string_view bytes) : rest_(bytes) {}

  int64_t number();
  std::string_view bytes();
  Value value();
  std::vector<Value> values();

 private:
  std::string_view rest_;
};

struct MessageWriter {
  void number(int64_t number);
  void bytes(std::string_view bytes);
  void value(const Value& value);
  void values(std::span<const Value> values);

  std::string message;
};

// A message of just these values.
std::string encoded(std::span<const Value> values);

}  // namespace onnxlet

// Messages with "{}" placeholders. All calls share one routine, which keeps them small.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "core/dtype.h"

namespace onnxlet {

// A number, a text, an element type, or a list of integers such as a shape.
class FormatArg {
 public:
  template <std::integral T>
  FormatArg(T value) : kind_(Kind::Integer), integer_(static_cast<int64_t>(value)) {}
  FormatArg(double value) : kind_(Kind::Real), real_(value) {}
  FormatArg(DType type) : kind_(Kind::Type), integer_(static_cast<int64_t>(type)) {}
  FormatArg(const char* text) : kind_(Kind::Literal), data_(text) {}
  FormatArg(std::string_view text) : kind_(Kind::Text), size_(text.size()), data_(text.data()) {}
  FormatArg(const std::string& text) : FormatArg(std::string_view(text)) {}
  template <std::convertible_to<std::span<const int64_t>> List>
  FormatArg(const List& list) : kind_(Kind::List), size_(list.size()), data_(list.data()) {}

  void append_to(std::string& text) const;

 private:
  enum class Kind : uint8_t { Integer, Real, Type, Literal, Text, List };
  Kind kind_;
  size_t size_ = 0;
  union {
    int64_t integer_;
    double real_;
    const void* data_;
  };
};

std::string format_list(const char* pattern, std::initializer_list<FormatArg> args);

// An object, so that a std::string argument does not bring in std::format.
inline constexpr auto format = [](const char* pattern, const auto&... args) {
  return format_list(pattern, {args...});
};

}  // namespace onnxlet

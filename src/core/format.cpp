#include "core/format.h"

#include <cstdio>

namespace onnxlet {

void FormatArg::append_to(std::string& text) const {
  char digits[32];
  switch (kind_) {
    case Kind::Integer: text += std::to_string(integer_); break;
    case Kind::Real:
      std::snprintf(digits, sizeof digits, "%g", real_);
      text += digits;
      break;
    case Kind::Type: text += name_of(static_cast<DType>(integer_)); break;
    case Kind::Literal: text += static_cast<const char*>(data_); break;
    case Kind::Text: text.append(static_cast<const char*>(data_), size_); break;
    case Kind::List:
      text += '[';
      for (size_t i = 0; i < size_; ++i) {
        if (i > 0) text += ',';
        FormatArg(static_cast<const int64_t*>(data_)[i]).append_to(text);
      }
      text += ']';
      break;
  }
}

std::string format_list(const char* pattern, std::initializer_list<FormatArg> args) {
  std::string text;
  const FormatArg* next = args.begin();
  for (const char* c = pattern; *c != '\0'; ++c) {
    if (c[0] == '{' && c[1] == '}' && next != args.end()) {
      (next++)->append_to(text);
      ++c;
    } else {
      text += *c;
    }
  }
  return text;
}

}  // namespace onnxlet

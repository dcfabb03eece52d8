// The one exception type. Apart from it, only std::bad_alloc and std::length_error are thrown.
#pragma once

#include <string>

#include "core/format.h"

namespace onnxlet {

enum class Code : uint8_t { InvalidModel, Unsupported, InvalidInput, Limit, OutOfMemory };

// As JavaScript spells it: "INVALID_MODEL".
const char* name_of(Code code);

struct Error {
  Code code;
  std::string message;
};

// The exception being handled, as an Error. Call it in a catch block.
Error current_error();

[[noreturn]] void fail_list(Code code, const char* pattern, std::initializer_list<FormatArg> args);

template <class... Args>
[[noreturn]] void fail(Code code, const char* pattern, const Args&... args) {
  fail_list(code, pattern, {args...});
}

// Refuses what is wrong. The code is InvalidInput, which loading reports as InvalidModel.
template <class... Args>
[[noreturn]] void reject(const char* pattern, const Args&... args) {
  fail_list(Code::InvalidInput, pattern, {args...});
}

template <class... Args>
void require(bool holds, const char* pattern, const Args&... args) {
  if (!holds) reject(pattern, args...);
}

// Arithmetic on sizes that come from a model. An overflow is a Limit error.
int64_t checked_add(int64_t a, int64_t b);
int64_t checked_mul(int64_t a, int64_t b);

}  // namespace onnxlet

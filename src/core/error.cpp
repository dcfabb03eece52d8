#include "core/error.h"

#include <exception>

namespace onnxlet {

const char* name_of(Code code) {
  constexpr const char* kNames[] = {"INVALID_MODEL", "UNSUPPORTED", "INVALID_INPUT", "LIMIT",
                                    "OUT_OF_MEMORY"};
  return kNames[static_cast<size_t>(code)];
}

Error current_error() {
  try {
    throw;
  } catch (Error& error) {
    return std::move(error);
  } catch (const std::exception&) {
    // Short enough for the string to need no allocation.
    return {Code::OutOfMemory, "no memory"};
  }
}

void fail_list(Code code, const char* pattern, std::initializer_list<FormatArg> args) {
  throw Error{code, format_list(pattern, args)};
}

int64_t checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) fail(Code::Limit, "the size {} + {} overflows", a, b);
  return sum;
}

int64_t checked_mul(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    fail(Code::Limit, "the size {} * {} overflows", a, b);
  }
  return product;
}

}  // namespace onnxlet

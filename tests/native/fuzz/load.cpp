// Loads any bytes as a model.
#include "allocator.h"
#include "core/error.h"
#include "whole_model.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    const onnxlet::Shortage shortage({.most_bytes = 16 << 20});
    onnxlet::load_session({data, size}, {});
  } catch (...) {
    // Anything but a refusal passes through this, and ends the program.
    onnxlet::current_error();
  }
  return 0;
}

// Elementwise work as one generated shader: operands that broadcast, and WGSL expressions of them.
#pragma once

#include <string>
#include <vector>

#include "core/functions.h"
#include "gpu/call.h"

namespace onnxlet::gpu {

// Each method returns the name of a value, for use in later expressions. No text of a model's may
// go into an expression; nor should a number, which `number` passes without a new program.
class Formula {
 public:
  Formula(EncodeCall& call, const Shape& shape) : call_(call), shape_(shape) {}

  // An element of a tensor that broadcasts to the formula's shape.
  std::string operand(const DeviceTensor& tensor);
  // The same for an input. A single float that the host has takes no binding.
  std::string input(size_t index);
  std::string number(float value);

  // Names an expression, which may call the functions of shaders/math.wgsl.
  std::string let(std::string_view expression);
  // These take f32.
  std::string apply(const UnaryFunction& function, std::string_view x);
  std::string apply(BinaryKind kind, std::string_view a, std::string_view b);
  std::string apply(const Activation& activation, std::string_view x);

  // Encodes the dispatch. `result` has the type that a shader reads `y` as.
  void store(std::string_view result, const DeviceTensor& y);

 private:
  EncodeCall& call_;
  Shape shape_;
  std::vector<DeviceTensor> operands_;
  std::vector<int64_t> numbers_;  // their bits
  std::string body_;
  size_t value_count_ = 0;
};

// The function of shaders/math.wgsl that computes it, from x, alpha and beta.
const char* wgsl_name(UnaryFunction::Kind kind);

}  // namespace onnxlet::gpu

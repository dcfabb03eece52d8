// Elementwise work as one generated shader: operands that broadcast, and WGSL expressions of them.
#pragma once

#include <optional>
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
  // The same for an input, perhaps under another shape. A single element that the host has takes
  // no binding.
  std::string input(size_t index) { return input(index, call_.shape(index)); }
  std::string input(size_t index, const Shape& shape);
  // The element of any tensor at an index, which is an i32 and must be in range.
  std::string element(const DeviceTensor& tensor, std::string_view index);

  // An f32, a u32 and a vec2u, and a tensor's only element as a shader would read it.
  std::string number(float value);
  std::string word(uint32_t value);
  std::string wide(int64_t value);
  std::string constant(const Tensor& tensor);

  // The result's index along an axis, as an i32. Its index in the whole tensor is named `place`.
  std::string coordinate(int64_t axis);

  // Names an expression, which may call the functions of math, integers and conversion.wgsl.
  std::string let(std::string_view expression);
  // These take f32.
  std::string apply(const UnaryFunction& function, std::string_view x);
  std::string apply(BinaryKind kind, std::string_view a, std::string_view b);
  std::string apply(const Activation& activation, std::string_view x);
  // These take a working type: float32, int64 or uint64. A comparison gives a u32.
  std::string apply(const UnaryFunction& function, DType type, std::string_view x);
  std::string apply(BinaryKind kind, DType type, std::string_view a, std::string_view b);

  // Has the run fail if the condition holds for any element. A formula may have one such check.
  void fail_if(std::string_view condition, const char* message);

  // Encodes the dispatch. `result` has the type that a shader reads `y` as.
  void store(std::string_view result, const DeviceTensor& y);

 private:
  EncodeCall& call_;
  Shape shape_;
  std::vector<DeviceTensor> operands_;
  std::vector<int64_t> numbers_;  // their bits
  std::optional<DeviceTensor> faults_;
  std::string body_;
  size_t value_count_ = 0;
};

// The function of shaders/math.wgsl that computes it, from x, alpha and beta.
const char* wgsl_name(UnaryFunction::Kind kind);

// The `is_signed` of shaders/integers.wgsl. Only a uint64 can fill the top bit without a sign.
inline const char* wgsl_is_signed(DType type) { return type == DType::Uint64 ? "false" : "true"; }

}  // namespace onnxlet::gpu

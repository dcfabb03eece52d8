// One run of a shader. js/gpu/compose.ts turns what is said here into the declarations of the WGSL
// file, so that holds none. All but the values that `set` gives is part of the program: keep sizes
// out of `define`, or each new size compiles anew.
#pragma once

#include <concepts>

#include "core/multiples.h"
#include "gpu/call.h"

namespace onnxlet::gpu {

// Whether a binding is made of vectors of four. Its accessors for four elements are then one load
// or store, and must start at a multiple of four; and none may store a single element.
enum class Lanes : uint8_t { One, Four };

constexpr Lanes four_if(bool is_aligned) { return is_aligned ? Lanes::Four : Lanes::One; }

class Dispatch {
 public:
  // `shader` is the name of a file in shaders/, without its extension.
  Dispatch(EncodeCall& call, const char* shader);

  // For a name x, the shader gets `x(i)`, `x4(i)` and the type `x_type`, and `#if x` holds. That
  // type is f32 for the floats of up to 32 bits, i32 or u32 for the integers and for bool, and
  // vec2u, low word first, for the types of 64 bits, which have no `x4`. Indices are i32.
  Dispatch& read(std::string_view name, const DeviceTensor& tensor, Lanes lanes = Lanes::One);
  // The same, with `put_x(i, value)` and `put_x4(i, values)`. Its buffer may be bound only once.
  Dispatch& write(std::string_view name, const DeviceTensor& tensor, Lanes lanes = Lanes::One);
  // The same, with the buffer as `x_words`, an array of atomic<u32>.
  Dispatch& write_atomically(std::string_view name, const DeviceTensor& tensor);

  // The shader reads these as `p.name`: an i32, an f32 or a vec4i.
  template <std::integral T>
  Dispatch& set(std::string_view name, T value) {
    return set_word(name, "i32", static_cast<uint32_t>(value));
  }
  Dispatch& set(std::string_view name, float value);
  Dispatch& set4(std::string_view name, int64_t x, int64_t y, int64_t z = 0, int64_t w = 0);
  // The shader reads it as `name(i)`, an i32. Declines a list longer than `capacity`.
  Dispatch& set_list(std::string_view name, Ints values, size_t capacity = kMaxRank);

  // `$NAME` in the shader becomes the value, and `#if NAME` holds unless that is 0.
  Dispatch& define(std::string_view name, std::string_view line);
  Dispatch& define(std::string_view name, int64_t value);

  // Calls the shader's `fn element(index: i32)` for each index below `count`.
  void each(size_t count);
  // Calls its `fn main(group: i32, thread: i32)` in workgroups of `$THREADS`, at most 256.
  void groups(size_t count, size_t threads);

 private:
  Dispatch& bind(const char* access, std::string_view name, const DeviceTensor& tensor,
                 Lanes lanes);
  Dispatch& set_word(std::string_view name, const char* type, uint32_t bits);
  void note(std::initializer_list<std::string_view> words);
  void finish(size_t count, size_t workgroups);

  EncodeCall& call_;
  std::string recipe_;
  size_t length_ = 0;  // of what is written of it
  std::vector<uint32_t> buffers_;
  std::vector<uint32_t> uniforms_;
  // A temporary may not go back to the pool, and to another use, before this is encoded.
  std::vector<std::shared_ptr<Remote>> bound_;
};

}  // namespace onnxlet::gpu

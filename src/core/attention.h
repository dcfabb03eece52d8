// The sizes, operands and options of scaled dot-product attention, for any device.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace onnxlet {

// A matrix for each head of each batch entry. Strides count elements, and 0 broadcasts.
struct Heads {
  const void* data = nullptr;
  size_t batch = 0;
  size_t head = 0;
  size_t row = 0;
  size_t column = 1;

  template <class T>
  T* at(size_t b, size_t h, size_t r) const {
    return static_cast<T*>(const_cast<void*>(data)) + (b * batch + h * head + r * row);
  }
};

// Its rows are queries and its columns keys. Numbers are added to the scores. Where a boolean is
// false, the score becomes `fill`.
struct ScoreMask {
  Heads elements;
  bool is_boolean = false;
  float fill = 0;
};

// How many keys a batch entry has, and which key lies at the position of its first query.
struct KeyExtent {
  int32_t length = 0;
  int32_t offset = 0;
};

// How far scores have come when they are handed out. Numbered as the standard's
// qk_matmul_output_mode.
enum class ScoreStage : uint8_t { Scaled, Capped, Masked, Weights };

// result = softmax(masks(softcap(scale * query key^T))) value
struct Attention {
  static constexpr int32_t kUnbounded = INT32_MAX;
  // The rows that give zeros, where the formula gives NaN.
  enum class Guard : uint8_t { None, MaskedRows, NanRows };

  size_t batches = 0;
  size_t heads = 0;
  size_t group = 1;  // query head h reads key and value head h / group
  size_t queries = 0;
  size_t keys = 0;
  size_t depth = 0;
  size_t value_depth = 0;
  Heads query;
  Heads key;
  Heads value;
  Heads result;

  double scale = 1;
  float softcap = 0;   // c tanh(score / c), if positive
  ScoreMask masks[2];  // those with data apply in turn
  // For each head, a score that takes part in the softmax and has no value.
  const float* sinks = nullptr;
  Guard guard = Guard::None;
  // Where the masked scores are handed out, that of a key that is not visible.
  float hidden_score = -INFINITY;

  // For each batch entry. Without them, all keys count and the offset is 0.
  const KeyExtent* extents = nullptr;
  // How far a query sees to each side of its position. Causal attention has right = 0.
  int32_t left = kUnbounded;
  int32_t right = kUnbounded;

  // Whether a row whose weights have this sum gives zeros.
  bool is_guarded(double sum) const {
    if (keys == 0) return true;
    return guard == Guard::NanRows ? !(sum > 0) : guard == Guard::MaskedRows && sum == 0;
  }
};

}  // namespace onnxlet

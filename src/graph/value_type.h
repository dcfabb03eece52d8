// The type that a model declares for an input or output.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/dtype.h"

namespace onnxlet {

inline constexpr int64_t kUnknownDim = -1;

struct Dimension {
  int64_t size = kUnknownDim;
  std::string symbol;
};

struct ValueType {
  enum class Kind : uint8_t { Unknown, Tensor, Sequence, Map, Optional };

  Kind kind = Kind::Unknown;
  DType element = DType::Undefined;             // of a tensor, or of a map's keys
  std::optional<std::vector<Dimension>> shape;  // of a tensor
  std::shared_ptr<const ValueType> inner;       // what a sequence, map or optional holds
};

}  // namespace onnxlet

// Tensors that are known before any run. Large ones are not in memory until they are needed.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/tensor.h"
#include "core/workspace.h"

namespace onnxlet {

// Where a tensor's bytes lie.
struct Location {
  std::string file;  // external data, as the model names it; empty for the model's own file
  uint64_t offset = 0;
};

struct Constant;

// How to compute a tensor from other constants.
class Recipe {
 public:
  virtual ~Recipe() = default;
  // All inputs are loaded when this is called.
  virtual Tensor compute(Workspace& workspace) = 0;

  std::vector<std::shared_ptr<Constant>> inputs;  // null where one is left out
  size_t depth = 1;                               // of recipes within recipes
};

// Graphs share constants, and the last reference frees the data. Passes need only types and
// shapes: to change a weight, they add nodes that compute the new one, which folding turns into a
// recipe. So a weight is read, transformed and packed in one go, and is never held twice for long.
struct Constant {
  bool is_loaded() const { return tensor.has_data(); }

  std::string name;
  Tensor tensor;  // a placeholder until it is loaded
  std::optional<Location> location;
  std::unique_ptr<Recipe> recipe;

  // What operators have made of it, so that its other readers need not pack it again.
  struct Form {
    std::string key;
    std::shared_ptr<const void> data;
  };
  std::vector<Form> forms;
};

// A model's constants of up to this size are loaded before passes see them. One that was folded
// from a larger one is not.
inline constexpr size_t kSmallConstantBytes = 1024;

std::shared_ptr<Constant> make_constant(Tensor tensor);

}  // namespace onnxlet

// Errors and profiles speak of the model's operators and axes, whatever passes have made of them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/value.h"
#include "graph/node.h"

namespace onnxlet {

// For each operand of a node, where its axes lie: the model's axis i is its axis order[i]. An
// order that is empty, missing or of another rank leaves the axes as they are.
using AxisOrders = std::vector<std::vector<int64_t>>;

AxisOrders input_orders(const Node& node);

// Nullopt for what is left out or is not a tensor.
std::optional<Shape> shape_in_model(const Value* value, Ints order);

// Throws `cause` with the node's label and its inputs in front.
[[noreturn]] void fail_at(const std::string& label, std::span<Value* const> inputs,
                          const AxisOrders& orders, const Error& cause);

}  // namespace onnxlet

#include "runtime/model_terms.h"

#include "ops/table.h"

namespace onnxlet {
namespace {

// Puts the model's spelling of each shape in place of the one that an operator saw.
std::string reworded(std::string_view text,
                     std::span<const std::pair<std::string, std::string>> shapes) {
  std::string result;
  while (!text.empty()) {
    std::string_view seen = text.substr(0, 1);
    std::string_view meant = seen;
    for (const auto& [from, to] : shapes) {
      if (text.starts_with(from)) std::tie(seen, meant) = std::tie(from, to);
    }
    result += meant;
    text.remove_prefix(seen.size());
  }
  return result;
}

}  // namespace

AxisOrders input_orders(const Node& node) {
  if (node.origin.input_order.empty()) return {};
  AxisOrders orders(node.own_input_count());
  for (size_t i = 0; i < orders.size(); ++i) {
    const bool is_weight = i == 1 && has_any(&node, kWantsChannelsLast);
    const bool is_as_given = i == 0 && node.layout == Layout::ToChannelsLast;
    if (!is_weight && !is_as_given) orders[i] = node.origin.input_order;
  }
  return orders;
}

std::optional<Shape> shape_in_model(const Value* value, Ints order) {
  if (!value || !value->is_tensor()) return {};
  const Shape& shape = value->header().shape();
  return shape.size() == order.size() ? shape.permuted(order) : shape;
}

void fail_at(const std::string& label, std::span<Value* const> inputs, const AxisOrders& orders,
             const Error& cause) {
  std::string list;
  std::vector<std::pair<std::string, std::string>> shapes;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto shape = shape_in_model(inputs[i], i < orders.size() ? Ints(orders[i]) : Ints());
    if (!shape) continue;
    const Tensor& seen = inputs[i]->header();
    list += format("{}{} {}", list.empty() ? " on " : ", ", seen.type(), *shape);
    if (seen.shape() != *shape)
      shapes.emplace_back(format("{}", seen.shape()), format("{}", *shape));
  }
  fail(cause.code, "{}{}: {}", label, list, reworded(cause.message, shapes));
}

}  // namespace onnxlet

// atan2(y, x) is spelled as a = Atan(y / x), corrected by half a turn where x < 0:
//   PyTorch       Where(x < 0, Where(y > 0, a + π, a - π), a)
//   PaddlePaddle  a + Where(x < 0, Sign(y) * π, 0)
// Both give NaN at (0, 0), and the wrong side or none where y = 0 and x < 0.
#include <cmath>
#include <numbers>

#include "core/elements.h"
#include "passes/exporters/exporters.h"
#include "passes/match.h"

namespace onnxlet {
namespace {

// What an edge is before a few nodes of these kinds.
const Edge* before(const Edge* edge, std::string_view ops) {
  for (int i = 0; i < 4 && made_by(edge, ops); ++i) edge = edge->producer->input(0);
  return edge;
}

// NaN unless the edge is one constant number, of any type.
double number_of(const Edge* edge) {
  const Tensor* tensor = before(edge, "Cast CastLike Identity")->known();
  const bool is_number =
      tensor && tensor->size() == 1 && tensor->rank() <= 1 && is_in(tensor->type(), kNumbers);
  return is_number ? to_double(*tensor) : NAN;
}

bool is_pi(double value) {
  constexpr double kPiIn16Bits = 3.140625;
  return is_near(value, std::numbers::pi) || value == kPiIn16Bits;
}

// What an Add or a Mul combines with `operand`. NaN for anything else.
double number_beside(const Node* node, const Edge* operand) {
  const bool has_operand = node && (node->input(0) == operand || node->input(1) == operand);
  return has_operand ? number_of(other_input(*node, operand)) : NAN;
}

// Whether `edge` is `angle` plus half a turn in this direction.
bool is_turned(const Edge* edge, const Edge* angle, int direction) {
  const Node* sub = made_by(edge, "Sub");
  if (sub) return sub->input(0) == angle && is_pi(-direction * number_of(sub->input(1)));
  return is_pi(direction * number_beside(made_by(edge, "Add"), angle));
}

// Whether `test` tells where `value` has this sign. Exporters fold the test of a constant.
bool tests_sign(const Edge* test, const Edge* value, int sign) {
  test = before(test, "Cast Identity");
  if (const Tensor* flags = test->known()) {
    const Tensor* numbers = value->known();
    if (!numbers || numbers->shape() != flags->shape() || flags->type() != DType::Bool ||
        !is_in(numbers->type(), kFloats) || numbers->size() > kWide) {
      return false;
    }
    for (size_t i = 0; i < flags->size(); ++i) {
      const bool has_sign = sign * load_double(numbers->type(), numbers->raw(), i) > 0;
      if (flags->data<bool>()[i] != has_sign) return false;
    }
    return true;
  }
  const Node* comparison = made_by(test, sign > 0 ? "Greater GreaterOrEqual Less" : "Greater Less");
  if (!comparison) return false;
  const size_t side = comparison->is("Less") == (sign < 0) ? 0 : 1;
  return before(comparison->input(side), "Identity") == before(value, "Identity") &&
         number_of(comparison->input(1 - side)) == 0;
}

const Node* quotient_under(const Edge* angle) {
  const Node* atan = made_by(angle, "Atan");
  return atan ? made_by(atan->input(0), "Div") : nullptr;
}

// These two return the quotient y / x.
const Node* as_pytorch_spells(const Node& node) {
  const Edge* angle = node.is("Where") ? node.input(2) : nullptr;
  const Node* quotient = quotient_under(angle);
  const Node* turn = quotient ? made_by(node.input(1), "Where") : nullptr;
  const bool matches = turn && tests_sign(node.input(0), quotient->input(1), -1) &&
                       tests_sign(turn->input(0), quotient->input(0), 1) &&
                       is_turned(turn->input(1), angle, 1) && is_turned(turn->input(2), angle, -1);
  return matches ? quotient : nullptr;
}

const Node* as_paddle_spells(const Node& node) {
  const Node* quotient = node.is("Add") ? quotient_under(node.input(0)) : nullptr;
  const Node* choice = quotient ? made_by(node.input(1), "Where") : nullptr;
  const Node* turn = choice ? made_by(choice->input(1), "Mul") : nullptr;
  const Node* sign = turn ? made_by(turn->input(0), "Sign") : nullptr;
  const bool matches = sign && sign->input(0) == quotient->input(0) &&
                       is_pi(number_of(turn->input(1))) && number_of(choice->input(2)) == 0 &&
                       tests_sign(choice->input(0), quotient->input(1), -1);
  return matches ? quotient : nullptr;
}

}  // namespace

void restore_atan2(Graph& graph) {
  const size_t count = graph.nodes.size();
  for (size_t i = 0; i < count; ++i) {
    const Node& node = *graph.nodes[i];
    const Node* quotient = as_pytorch_spells(node);
    if (!quotient) quotient = as_paddle_spells(node);
    if (!quotient) continue;
    Node& atan2 = graph.add_node(node, "onnxlet.Atan2", {quotient->input(0), quotient->input(1)});
    graph.replace(node.output(), atan2.output());
  }
  if (graph.nodes.size() > count) graph.tidy();
}

}  // namespace onnxlet

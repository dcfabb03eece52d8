// Nodes that compute what an earlier one has computed.
#include <algorithm>
#include <cstring>

#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

// A twin reads the same edge. Looking at no more of its readers than this keeps the sweep linear.
constexpr size_t kMostCandidates = 32;

bool is_same(const Constant* a, const Constant* b) {
  if (a == b) return true;
  if (!a || !b || !a->is_loaded() || !b->is_loaded()) return false;
  const Tensor& x = a->tensor;
  const Tensor& y = b->tensor;
  return x.type() == y.type() && x.shape() == y.shape() && x.type() != DType::String &&
         x.bytes() <= kSmallConstantBytes &&
         (x.size() == 0 || std::memcmp(x.raw(), y.raw(), x.bytes()) == 0);
}

bool is_same(const Edge* a, const Edge* b) {
  return a == b || (is_constant(a) && b && is_same(a->constant.get(), b->constant.get()));
}

bool is_same(const Attribute& a, const Attribute* b) {
  // Floats are compared by their bits, which tell -0 from 0.
  return b && !a.graph && a.kind != Attribute::Kind::Other && a.ints == b->ints &&
         a.strings == b->strings && is_same(a.tensor.get(), b->tensor.get()) &&
         std::ranges::equal(std::as_bytes(std::span(a.floats)),
                            std::as_bytes(std::span(b->floats)));
}

bool does_work_of(const Node& twin, const Node& node) {
  if (twin.op != node.op || twin.opset != node.opset || twin.layout != node.layout ||
      twin.data != node.data || twin.activation != node.activation ||
      twin.inputs().size() != node.inputs().size() || twin.outputs.size() != node.outputs.size() ||
      twin.attributes.size() != node.attributes.size()) {
    return false;
  }
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    if (!is_same(twin.input(i), node.input(i))) return false;
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (!twin.output(i) != !node.output(i)) return false;
  }
  for (const Attribute& attribute : node.attributes) {
    if (!is_same(attribute, twin.find(attribute.name))) return false;
  }
  return !has_any(&node, kRandom);
}

}  // namespace

bool merge_duplicate(Rewriter& rewriter, Node& node) {
  const Edge* shared = nullptr;
  for (const Edge* input : node.inputs()) {
    if (!input || is_constant(input)) continue;
    if (!shared || input->readers.size() < shared->readers.size()) shared = input;
  }
  if (!shared) return false;
  for (size_t r = 0; r < std::min(shared->readers.size(), kMostCandidates); ++r) {
    const Node& twin = *shared->readers[r].node;
    if (&twin == &node || !Rewriter::was_visited(twin) || !does_work_of(twin, node)) continue;
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.output(i)) rewriter.replace(node.output(i), twin.output(i));
    }
    return true;
  }
  return false;
}

}  // namespace onnxlet

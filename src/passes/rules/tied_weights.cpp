#include "passes/rules/tied_weights.h"

#include <algorithm>

#include "core/error.h"
#include "passes/match.h"

namespace onnxlet {
namespace {

// Of one table. The bound keeps the search linear.
constexpr size_t kMostReaders = 32;

// The constant that an edge is, or is reshaped from, if the edge is a matrix of this many rows.
Edge* constant_behind(Edge* edge, int64_t rows) {
  const Node* reshape = made_by(edge, "Reshape");
  Edge* source = reshape ? reshape->input(0) : edge;
  if (!is_constant(source) || rows <= 0) return nullptr;
  const std::optional<Shape> shape = reshape ? list_of(*reshape, "shape", 1) : dims_of(edge);
  const int64_t length = count_of(source) / rows;
  const bool fits =
      length > 0 && length * rows == count_of(source) &&
      (shape == Shape{rows, length} || shape == Shape{rows, -1} || shape == Shape{-1, length});
  return fits ? source : nullptr;
}

bool are_tied(const Node& gather, const Node& product) {
  if (!product.is("com.microsoft.MatMulNBits")) return false;
  const int64_t rows = product.integer("N", 0);
  const int64_t block_size = product.integer("block_size", 0);
  return gather.integer("bits", 4) == product.integer("bits", 4) &&
         gather.integer("block_size", 128) == block_size &&
         product.integer("K", 0) % block_size == 0 &&
         constant_behind(gather.input(0), rows) == product.input(1) &&
         constant_behind(gather.input(2), rows) == product.input(2) &&
         (gather.input(3) ? product.input(3) && product.input(3)->type == DType::Uint8 &&
                                constant_behind(gather.input(3), rows) == product.input(3)
                          : !product.input(3));
}

void share(Node& gather) {
  const int64_t axis = gather.integer("quantize_axis", 1);
  if (gather.integer("gather_axis", 0) != 0 || (axis != 1 && axis != -1)) return;
  const Node* reshape = made_by(gather.input(0), "Reshape");
  const Edge* table = (reshape ? reshape : &gather)->input(0);
  if (!is_read_at_most(table, kMostReaders)) return;
  for (const Reader reader : table->readers) {
    const Node* product = reader.node;
    if (!are_tied(gather, *product)) continue;
    gather.become("onnxlet.GatherNBits");
    gather.attributes.clear();
    for (const char* name : {"K", "N", "block_size", "bits"}) {
      if (product->find(name)) gather.set_integer(name, product->integer(name, 0));
    }
    gather.set_input(0, gather.input(1));
    for (size_t i = 1; i < 4; ++i) gather.set_input(i, product->input(i));
    return;
  }
}

void skip_transpose(Node& product) {
  const Node* transpose = made_by(product.input(1), "Transpose");
  Edge* table = transpose ? transpose->input(0) : nullptr;
  if (!is_constant(table) || rank_of(table) != 2 || !is_picked_from(table) ||
      !is_in(table->type, kHalves | types(DType::Float32))) {
    return;
  }
  const Shape order(transpose->integers("perm"));
  if (!order.empty() && order != Shape{1, 0}) return;
  // Only the first can take an epilogue, and only the second takes halves.
  product.become(is_float(table) ? "onnxlet.MatMul" : "com.microsoft.FusedMatMul");
  product.set_integer("transB", 1);
  product.set_input(1, table);
}

}  // namespace

bool is_picked_from(const Edge* table) {
  return is_read_at_most(table, kMostReaders) &&
         std::ranges::any_of(table->readers, [](const Reader& reader) {
           return reader.input == 0 && has_any(reader.node, kPicks);
         });
}

void share_tied_weights(Graph& graph) {
  graph.for_each_graph([](Graph& level) {
    for (const auto& node : level.nodes) {
      try {
        if (node->is("com.microsoft.GatherBlockQuantized")) share(*node);
        if (node->is("MatMul")) skip_transpose(*node);
      } catch (const Error&) {
        // The Reshape or Transpose is ill-formed, and a run reports why.
      }
    }
  });
}

}  // namespace onnxlet

// The vocabulary in which rules recognise patterns. A null edge or node matches nothing, so calls
// can be nested without tests between them.
#pragma once

#include <optional>
#include <string_view>

#include "core/axes.h"
#include "graph/dims.h"
#include "graph/graph.h"
#include "ops/table.h"

namespace onnxlet {

// `ops` are names with spaces between them: "Mul Div". Operators with two operands match only from
// opset 7 on, when they came to broadcast as NumPy does.
bool is_one_of(const Node* node, std::string_view ops);

// Rules do not look back at a node with more inputs or outputs than this, since each of its many
// readers would go through them all.
inline constexpr size_t kWide = 64;
bool is_wide(const Node& node);

// The node whose first output this is, if it is one of `ops`.
Node* made_by(const Edge* edge, std::string_view ops);
// The same, for an edge that one node alone reads, so that the producer can go with the pattern.
Node* made_only_by(const Edge* edge, std::string_view ops);

// Of a node's first two inputs, the one that is not `edge`.
Edge* other_input(const Node& node, const Edge* edge);
bool has_channels_last(const Node& node);
// Whether the node has a first output, and all others are left out.
bool has_one_output(const Node& node);

// An output of the graph counts as too many.
bool is_read_at_most(const Edge* edge, size_t times);

bool is_float(const Edge* edge);
bool is_constant(const Edge* edge);
// Whether the edge is float32 and has one dimension, of this known size.
bool is_vector(const Edge* edge, int64_t size);

// Where the rank is unknown, only -1 is.
bool is_last_axis(const Edge* edge, int64_t axis);

// The value of a float32 constant with one element, whatever its rank.
std::optional<float> scalar_of(const Edge* edge);
// The same, if broadcasting it with `other` cannot raise the rank.
std::optional<float> scalar_beside(const Edge* edge, const Edge* other);
// Whether a model's constant is `wanted`, as far as exporters write it out: to five digits.
bool is_near(double value, double wanted);

// A list that is the attribute in older opsets and this input in newer ones. It is empty where it
// is left out, and nullopt where only a run can tell it.
std::optional<Shape> list_of(const Node& node, std::string_view attribute, size_t input);

// The axes that a reduction or a Squeeze drops, or leaves at size 1, counted from the front.
// Nullopt unless they are named, and the input's rank is known.
std::optional<Shape> reduced_axes(const Node& node);
bool keeps_axes(const Node& node);
bool contains(Ints values, int64_t value);
// An empty list is, and an unknown one is not.
bool is_filled_with(const std::optional<Shape>& list, int64_t value);

// The permutation of the Transpose that makes this edge. Nullopt for any other edge.
std::optional<Shape> permutation_of(const Edge* edge);
// 0, 1, 2...
Shape all_axes(size_t rank);
// With `axis` and the next one exchanged.
Shape swapped(Shape shape, size_t axis);

// x * constant, x / constant, x + constant or x - constant, in float32.
struct WithConstant {
  explicit operator bool() const { return node != nullptr; }
  bool scales() const { return node->is("Mul") || node->is("Div"); }

  Node* node = nullptr;
  Edge* x = nullptr;
  Edge* constant = nullptr;
};
WithConstant with_constant(Node* node);

// Whether the constant is finite, and one number or one for each position along x's last axis.
bool acts_on_channels(const WithConstant& step);

// The factor of a node that multiplies or divides by a finite scalar other than zero.
std::optional<double> factor_of(const WithConstant& step);
// What is left of an edge without such steps, where it alone reads them. They go into `factor`.
Edge* without_factors(Edge* edge, double& factor);

}  // namespace onnxlet

// What an operator sees when the optimizer asks for its outputs' types and shapes. Any of the
// inputs' may be unknown, and a size may be a symbol (graph/dims.h).
#pragma once

#include <optional>

#include "graph/dims.h"

namespace onnxlet {

// Nullopt where even the rank is unknown.
using Dims = std::optional<Shape>;

class InferCall {
 public:
  // Gives what is known of the elements of a short integer tensor.
  using Tracer = Dims (*)(const Edge* edge);

  InferCall(const Node& node, Tracer tracer) : node_(node), tracer_(tracer) {}

  size_t input_count() const { return node_.inputs().size(); }
  size_t output_count() const { return node_.outputs.size(); }
  bool has(size_t index) const { return node_.input(index) != nullptr; }

  DType type(size_t index) const;
  // That of inputs which must have the same, from whichever of the first two tells it.
  DType shared_type() const;
  Dims dims(size_t index) const;
  // These are negative where they are not known.
  int rank(size_t index) const { return rank_of(node_.input(index)); }
  int64_t dim(size_t index, int64_t axis) const { return dim_of(node_.input(index), axis); }
  int64_t count(size_t index) const { return count_of(node_.input(index)); }
  // The dimensions that all inputs broadcast to.
  Dims broadcast_dims() const;

  // An input's elements, if it is a constant that is loaded.
  const Tensor* known(size_t index) const;
  // A list that is known in full, or `otherwise` if the input is left out.
  Dims numbers(size_t index, const Shape& otherwise = {}) const;
  // A list of a known length, whose elements may be symbols or kAnyInteger.
  Dims values(size_t index) const;
  // The same as dimensions, with kUnknownDim for what is neither a size nor a symbol.
  Dims sizes(size_t index) const;

  // An output that is left out, or whose rank is known already, is ignored.
  void declare(size_t index, DType type, const Dims& dims);
  bool has_declared() const { return has_declared_; }

 private:
  const Node& node_;
  Tracer tracer_;
  bool has_declared_ = false;
};

Shape unknown_dims(size_t rank);

// Input 0 with 1 along some axes, or without them. They are input 1, or else `listed`.
Dims reduced_dims(const InferCall& call, const Shape& listed, bool keeps_dims);

// Declares output 0 as input 0 with another last dimension, as in a product with weights.
void declare_projection(InferCall& call, int64_t columns);

// As `broadcast`, with symbols. Throws if they cannot broadcast in any run.
Shape broadcast_dims(const Shape& a, const Shape& b);

}  // namespace onnxlet

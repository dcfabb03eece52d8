// How a product with weights shares a dispatch with the RMS norm before it, and with the sum or the
// gate after it. See gpu/deferred.h.
#pragma once

#include "gpu/deferred.h"
#include "gpu/ops/coded_product.h"
#include "graph/node.h"

namespace onnxlet::gpu {

// The RMS norm of float32 rows, whose scale is as long as a row.
struct DeferredNorm : Deferred {
  DeviceTensor x;
  DeviceTensor scale;
  float epsilon = 0;
};

// Whether the node's readers may take over its work.
bool may_defer_norm(const Node& node);
bool may_defer_product(const Node& node);

// Encodes or defers the product of input 0 with the weights. Floats must be a matrix [depth,
// columns], of sizes that `takes_neighbours`.
void multiply_or_defer(EncodeCall& call, const CodedWeights& weights, const Epilogue& epilogue,
                       bool may_defer);

// If one of two inputs is a deferred product that can do so, these have it compute the output, and
// return true. The first adds the inputs. The second gives function(gate) * other.
bool add_in_product(EncodeCall& call);
bool gate_in_product(EncodeCall& call, size_t gate, const UnaryFunction& function);
// Likewise for a Mul of two deferred products, of which one ends in an activation.
bool multiply_in_product(EncodeCall& call);

}  // namespace onnxlet::gpu

// Decides, from the whole graph, which nodes the GPU should leave to the CPU.
#pragma once

#include "gpu/device.h"
#include "graph/graph.h"

namespace onnxlet::gpu {

enum class Policy : uint8_t {
  Always,       // every node that has a shader, shape arithmetic aside
  WhereItPays,  // the caller also allows the CPU
};

// What the survey leaves in a node's `scratch`.
enum Finding : uint8_t {
  kNothing = 0,
  kPrefersHost,  // it runs on the CPU while its tensors are small, and on the host
  kSmallIsland,  // it and its neighbours on the GPU do too little to repay the trip
};

// Under WhereItPays, throws Unsupported if the whole model is better left to the CPU.
void survey_graph(Graph& graph, Policy policy, const Limits& limits);

// Why the node can never run on the GPU, or nothing.
std::string lasting_obstacle(const Node& node, const Limits& limits);

// Reasons that a run may find, too.
inline constexpr const char* kIsShapeArithmetic = "it is shape arithmetic, or as small";
std::string wrong_type(DType type);

// The size in the model's files of the weights that shaders read.
uint64_t bytes_for_gpu(Graph& graph, const Limits& limits);

}  // namespace onnxlet::gpu

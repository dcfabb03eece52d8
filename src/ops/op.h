// What an operator implements, and its row in the table. An operator's source includes just this
// and its kernels.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/elements.h"
#include "core/error.h"
#include "ops/call.h"
#include "ops/inference.h"
#include "ops/node_reader.h"

namespace onnxlet {

// One execution of an operator that has subgraphs. The executor runs those, so that it can pause.
class Flow {
 public:
  static constexpr int kDone = -1;
  virtual ~Flow() = default;

  // `values` comes with the node's inputs at first, and then with the outputs of the subgraph that
  // was asked for. Leave in it the arguments of the next subgraph and return its index, or leave
  // the node's outputs and return kDone.
  virtual int next(std::vector<Value>& values, Workspace& workspace) = 0;

  // Whether the next call only hands this one of `values` on, so that it may stay on a GPU.
  virtual bool hands_on(size_t /*index*/) const { return false; }
};

// An operator has three steps. Its constructor takes a NodeReader, reads attributes and packs
// constant weights; it must work without constants too. Then come `reshape` and `run`.
// Errors state the cause alone: the executor adds the node and its input shapes.
class Op {
 public:
  virtual ~Op();

  // Checks the inputs and declares the outputs. It is skipped while the inputs' types and shapes,
  // and the elements that it read, are as last time. An operator whose output shapes come out of
  // its computation leaves this out, and allocates in `run`.
  virtual void reshape(ReshapeCall& call);

  // For the optimizer: declares what is sure of the outputs where the inputs are known only in
  // part. It may throw if the node cannot run. An operator needs none if its row's traits tell its
  // shape, or if it is enough to know the outputs' ranks, which `reshape` is then asked for.
  virtual void infer(InferCall& call) const;

  // For folding: the steps that an element of the result takes, where the traits do not tell.
  virtual std::optional<double> steps_per_result(const InferCall& call) const;

  // Computes. It is skipped when all outputs are declared, and each is empty or a view.
  virtual void run(RunCall& call);

  // Takes the place of both steps in an operator that has subgraphs.
  virtual std::unique_ptr<Flow> begin() const;

  // For the profile: the method that the last run used.
  virtual const char* kernel() const;
};

// A row's factory: make<Binary, Kind::Add> calls Binary(node, Kind::Add).
template <class T, auto... Args>
Op* make(NodeReader& node) {
  return new T(node, Args...);
}

// All that the executor and the passes know of an operator, short of matching it by name.
enum Traits : uint32_t {
  kPlain = 0,

  // Inputs are converted for the operator, and outputs of the stand-in type are converted back:
  kHalfAsFloat = 1,     // float16 and bfloat16 to float32
  kFloatsAsDouble = 2,  // all of kFloats to float64, so that a rare operator needs one loop
  kDoubleAsFloat = 4,   // float64 to float32, which loses digits
  kPackedAsBytes = 8,   // the bit patterns of the packed types to uint8

  kAnyValue = 16,  // takes sequences, maps and empty optionals, and owns the strings that it makes
  kRandom = 32,    // never folded, or merged with its like

  // What it does. The first five take time in proportion to their inputs and outputs.
  kElementwise = 1 << 6,  // maps each element of input 0; any other input is a single number
  kBroadcasts = 1 << 7,   // combines the elements at one place of all inputs, which broadcast
  kReduces = 1 << 8,      // along `axes`, an attribute or input 1, and by `keepdims`
  kMovesData = 1 << 9,    // only copies elements
  kReadsShape = 1 << 10,  // looks at no element
  kKeepsShape = 1 << 11,  // output 0 has the type and the shape of input 0
  // `reshape` reads the elements of the inputs after the first, or those of all.
  kShapedByValues = 1 << 12,
  kShapedByAllValues = 1 << 13,

  // What folding it costs. By default that is the size of its inputs times that of its outputs.
  kLinearTime = 1 << 14,
  kPicks = 1 << 15,          // it reads only the elements that it gives
  kUnboundedTime = 1 << 16,  // those sizes bound neither its time nor its scratch memory
  kHoldsTables = 1 << 17,    // its attributes are slow to read, and bound its time

  // In a model of 16-bit floats, elementwise operators and reductions compute in float32.
  kWidens = 1 << 18,    // so does this one
  kStepwise = 1 << 19,  // not this one: the least change of its input can be a step in its result
  kMixesFloats = 1 << 20,  // its inputs may be of different float types

  kWantsChannelsLast = 1 << 21,  // so much faster in that Layout that it is worth two Transposes
  kEitherLayout = 1 << 22,       // takes the Layout that its input has

  kExtendsStandard = 1 << 23,  // is the standard's operator of that name, with an epilogue
};

constexpr Traits operator|(Traits a, Traits b) { return static_cast<Traits>(+a | +b); }

// As the last opset of a row, or its most inputs or outputs.
inline constexpr uint8_t kOpen = 255;

struct OpRow {
  struct Opsets {
    uint8_t first;
    uint8_t last = kOpen;
  };
  struct Arity {
    uint8_t least_inputs;  // these may not be left out
    uint8_t most_inputs;
    uint8_t most_outputs = 1;
  };
  // An operator either runs, or is lowered: replaced at load by nodes of other operators.
  struct Implementation {
    using Create = Op* (*)(NodeReader & node);
    // Returns the edges that take the place of the node's outputs.
    using Lower = std::vector<Edge*> (*)(NodeReader& node, Graph& graph);
    constexpr Implementation(Create create) : create(create) {}
    constexpr Implementation(Lower lower) : lower(lower) {}
    Create create = nullptr;
    Lower lower = nullptr;
  };

  const char* name;  // as Node::op
  Opsets opsets;
  Arity arity;
  TypeSet types;  // of the first input
  Implementation implementation;
  Traits traits = kPlain;
};

// What each family's file returns. table.cpp lists the families.
using OpRows = std::span<const OpRow>;

}  // namespace onnxlet

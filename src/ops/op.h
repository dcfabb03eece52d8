// What an operator implements, and its row in the table. An operator's source includes just this
// and its kernels.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/elements.h"
#include "core/error.h"
#include "ops/call.h"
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

enum Traits : uint8_t {
  kPlain = 0,
  // Inputs are converted for the operator, and outputs of the stand-in type are converted back:
  kHalfAsFloat = 1,     // float16 and bfloat16 to float32
  kFloatsAsDouble = 2,  // all of kFloats to float64, so that a rare operator needs one loop
  kDoubleAsFloat = 4,   // float64 to float32, which loses digits
  kPackedAsBytes = 8,   // the bit patterns of the packed types to uint8
  kAnyValue = 16,  // takes sequences, maps and empty optionals, and owns the strings that it makes
  kRandom = 32,    // never folded, or merged with its like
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

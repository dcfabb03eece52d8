// Nodes, and the edges between them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/functions.h"
#include "graph/attribute.h"
#include "graph/value_type.h"

namespace onnxlet {

class Node;
struct OpRow;

// The newest version of the default domain that is known.
inline constexpr int kLatestOpset = 28;

// One input of a node, or one of its subgraphs' captures.
struct Reader {
  Node* node;
  uint32_t input;
};

// A named value: a graph's input, a constant or a node's output.
struct Edge {
  // The constant's elements, if this is a constant that is loaded.
  const Tensor* known() const;
  // The node that reads this, if one node does so once and it is not an output of the graph.
  Node* sole_reader() const;
  bool is_used() const { return !readers.empty() || !ports.empty(); }

  std::string name;
  Node* producer = nullptr;
  std::vector<Reader> readers;  // kept by Node
  std::vector<uint32_t> ports;  // its places among the graph's outputs; kept by Graph
  std::shared_ptr<Constant> constant;

  // What is sure to hold in every run, as far as passes have worked it out.
  DType type = DType::Undefined;
  std::optional<std::vector<int64_t>> dims;  // negative where unknown

  uint32_t scratch = 0;  // for whichever pass is running
};

// Where the channels of a node's pictures lie. A model's own are [N, C, spatial...].
enum class Layout : uint8_t {
  ChannelsFirst,
  ChannelsLast,
  ToChannelsLast,  // first in input 0, and last in the output
};

// The settings of an operator that only passes add, such as a Chain's program.
struct NodeData {
  virtual ~NodeData();
};

// What a user knows a node as, whatever passes have made of it.
struct Origin {
  std::string op;  // empty while it is the node's own
  // Where the node works on transposed tensors: the model's axis i is their axis order[i].
  std::vector<int64_t> input_order;
  std::vector<int64_t> output_order;
  bool is_float16 = false;  // widened to float32, though a GPU may store its result in 16 bits
};

class Node {
 public:
  Node();
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  bool is(std::string_view name) const;

  // Null for one that is left out, or past the end.
  Edge* input(size_t index) const;
  Edge* output(size_t index = 0) const;
  // The node's own inputs, then what each of its subgraphs captures, in attribute order.
  std::span<Edge* const> inputs() const { return inputs_; }
  size_t own_input_count() const;

  // Grows the list as needed.
  void set_input(size_t index, Edge* edge);
  // Drops all but the first `count`.
  void keep_inputs(size_t count);

  std::vector<Graph*> subgraphs() const;

  // For passes, which see only nodes whose attributes have been checked.
  const Attribute* find(std::string_view attribute) const;
  int64_t integer(std::string_view attribute, int64_t otherwise) const;
  float real(std::string_view attribute, float otherwise) const;
  std::string_view text(std::string_view attribute, std::string_view otherwise) const;
  Ints integers(std::string_view attribute) const;

  Node& set_integer(std::string_view attribute, int64_t value);
  Node& set_real(std::string_view attribute, float value);
  Node& set_text(std::string_view attribute, std::string_view value);
  Node& set_integers(std::string_view attribute, Ints values);
  Node& set_reals(std::string_view attribute, std::span<const float> values);
  // An empty attribute of this name, in place of any earlier one.
  Attribute& reset(std::string_view attribute, Attribute::Kind kind);
  void erase(std::string_view attribute);

  // Makes it a node of another operator, which errors still call by the model's.
  void become(std::string_view other);
  const std::string& model_op() const { return origin.op.empty() ? op : origin.op; }
  // How errors name it: Conv node "stem".
  std::string label() const;

  // With its domain in front, unless that is the default: "Conv", "ai.onnx.ml.ZipMap". Operators
  // that only passes may add are in the domain "onnxlet".
  std::string op;
  int opset = kLatestOpset;
  std::string name;
  std::vector<Attribute> attributes;
  std::vector<Edge*> outputs;  // null for one that is left out

  // Only passes set these.
  Layout layout = Layout::ChannelsFirst;
  Activation activation;  // of a product's epilogue
  std::shared_ptr<NodeData> data;
  Origin origin;

  template <class T>
  T& data_as() const {
    return static_cast<T&>(*data);
  }

  uint32_t scratch = 0;                // for whichever pass is running
  mutable const OpRow* row = nullptr;  // the last that find_row found

 private:
  friend class Graph;
  void list_as_reader(size_t index);

  std::vector<Edge*> inputs_;
  // Where each input lists this node, so that a change costs the same however many read the edge.
  std::vector<uint32_t> places_;
};

}  // namespace onnxlet

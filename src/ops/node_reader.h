// What an operator sees of its node when it is created.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.h"
#include "graph/graph.h"

namespace onnxlet {

// Reading an attribute ticks it off, and one that is left over is an error. So an operator reads
// exactly those that it has at the node's opset. A reader without a default needs the attribute.
class NodeReader {
 public:
  // Without `with_constants` every input looks like one that arrives at run time.
  NodeReader(const Node& node, bool with_constants);
  ~NodeReader();

  const Node& node() const { return node_; }
  // It is so only for the operator that the CPU will run, and not for a pass's or the GPU's.
  bool has_constants() const { return with_constants_; }
  int opset() const { return node_.opset; }
  bool has_channels_last() const { return node_.layout != Layout::ChannelsFirst; }
  Edge* input(size_t index) const { return node_.input(index); }
  size_t input_count() const { return node_.own_input_count(); }
  size_t output_count() const { return node_.outputs.size(); }
  bool has_input(size_t index) const;
  bool has_output(size_t index) const;

  // Whether the attribute is there. This does not tick it off.
  bool has(const char* name) const;
  // Accepts an attribute that has no effect here.
  void ignore(const char* name);

  int64_t integer(const char* name);
  int64_t integer(const char* name, int64_t otherwise);
  bool flag(const char* name, bool otherwise = false);
  float real(const char* name);
  float real(const char* name, float otherwise);
  std::string_view text(const char* name);
  std::string_view text(const char* name, std::string_view otherwise);
  DType type(const char* name);
  DType type(const char* name, DType otherwise);

  // The position of the value among `choices`, which "|" separates. The first is the default.
  template <class Enum = int>
  Enum choice(const char* name, const char* choices) {
    return static_cast<Enum>(choice_index(name, choices));
  }

  // Lists are empty where the attribute is absent. They last no longer than the node: copy them.
  Ints integers(const char* name);
  std::span<const float> reals(const char* name);
  std::span<const std::string> texts(const char* name);
  const Tensor* tensor(const char* name);

  struct Subgraph {
    int index;  // what Flow::next returns for it
    const Graph& graph;
  };
  Subgraph subgraph(const char* name);

  // An input's elements, if they are the same in every run.
  const Tensor* constant(size_t index) const;

  // Says that the operator has all it needs of a constant. The input is then a placeholder at run
  // time, and its memory is freed.
  void release(size_t index);

  // Packs a constant and releases it. Readers of one constant that give one key share the result.
  template <class Packed, class Pack>
  std::shared_ptr<const Packed> pack(size_t index, std::string_view key, const Pack& pack) {
    const auto make = [&]() -> std::shared_ptr<const void> {
      return std::make_shared<Packed>(pack(*constant(index)));
    };
    return std::static_pointer_cast<const Packed>(shared_form(index, key, make));
  }

  bool is_released(size_t index) const { return index < 32 && (released_ >> index & 1) != 0; }

  // Throws if an attribute was not read.
  void finish() const;

 private:
  const Attribute* take(const char* name, Attribute::Kind kind);
  const Attribute& need(const char* name, Attribute::Kind kind);
  int choice_index(const char* name, const char* choices);
  std::shared_ptr<const void> shared_form(size_t index, std::string_view key,
                                          FunctionRef<std::shared_ptr<const void>()> make);

  const Node& node_;
  bool with_constants_;
  uint32_t released_ = 0;
  std::vector<uint8_t> was_read_;
};

}  // namespace onnxlet

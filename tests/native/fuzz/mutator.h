// Changes a model by its structure, so that most results get past the parser and reach operators.
#pragma once

#include <random>

#include "onnx-ml.pb.h"

namespace onnxlet {

class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  void mutate(onnx::ModelProto& model);
  // Gives `model` a part of `other`: a tensor, an attribute, or a node to follow its own.
  void cross(onnx::ModelProto& model, const onnx::ModelProto& other);

 private:
  int below(int bound) { return static_cast<int>(random_() % static_cast<unsigned>(bound)); }
  // An element of a repeated field, which gains one if it is empty.
  template <class Field>
  auto& any(Field* field) {
    if (field->empty()) return *field->Add();
    return *field->Mutable(below(field->size()));
  }
  // Drops, repeats or swaps elements.
  template <class Field>
  void rearrange(Field* field);

  int64_t integer(int64_t old);
  int64_t dimension(int64_t old);
  float real(float old);
  std::string some_name(onnx::GraphProto& graph);

  void mutate(onnx::GraphProto& graph);
  void mutate(onnx::NodeProto& node, onnx::GraphProto& graph);
  void mutate(onnx::AttributeProto& attribute);
  void mutate(onnx::TensorProto& tensor);
  void mutate_element(onnx::TensorProto& tensor);
  void mutate_text(std::string& text);
  void resize_everywhere(onnx::GraphProto& graph, int64_t size);
  void retype_everywhere(onnx::GraphProto& graph);
  void rerank_everywhere(onnx::GraphProto& graph);
  void transpose_twice(onnx::GraphProto& graph);
  void append_node(onnx::GraphProto& graph);
  void move_into_branch(onnx::GraphProto& graph);
  void make_constant_node(onnx::GraphProto& graph);
  void toggle_feed(onnx::GraphProto& graph);

  std::minstd_rand random_;
};

}  // namespace onnxlet

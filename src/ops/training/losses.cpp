// NegativeLogLikelihoodLoss, and SoftmaxCrossEntropyLoss, which is that of a LogSoftmax.
#include "ops/movement/indices.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class NegativeLogLikelihood final : public Op {
 public:
  explicit NegativeLogLikelihood(NodeReader& node)
      : reduction_(node.choice<Reduction>("reduction", "mean|sum|none")),
        ignores_(node.has("ignore_index")),
        ignored_(node.integer("ignore_index", 0)) {}

  void reshape(ReshapeCall& call) override {
    Shape shape = call.shape(0);
    const int64_t classes = shape[resolve_axis(1, shape.size())];
    shape.erase(1);
    call.require_type(1, kIndexTypes);
    call.require_shape(1, shape);
    if (call.has(2)) call.require_shape(2, {classes});
    call.require_same_type(0, 2);
    call.declare(0, call.type(0), reduction_ == Reduction::None ? shape : Shape());
  }

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    const Tensor& labels = call.input(1);
    const DType type = x.type();
    const int64_t classes = x.dim(1);
    const size_t inner = x.shape().count(2);
    std::byte* y = call.output().raw();
    double total = 0;
    double total_weight = 0;
    for (size_t i = 0; i < labels.size(); ++i) {
      const int64_t label = load_int(labels.type(), labels.raw(), i);
      double loss = 0;
      if (!ignores_ || label != ignored_) {
        require(label >= 0 && label < classes, "label {} is not in [0, {})", label, classes);
        const double weight = call.has(2) ? load_double(type, call.input(2).raw(), label) : 1;
        const size_t place = (i / inner * classes + label) * inner + i % inner;
        loss = -weight * load_double(type, x.raw(), place);
        total += loss;
        total_weight += weight;
      }
      if (reduction_ == Reduction::None) store_double(type, y, i, loss);
    }
    if (reduction_ == Reduction::Mean) total /= total_weight;
    if (reduction_ != Reduction::None) store_double(type, y, 0, total);
  }

 private:
  enum class Reduction : uint8_t { Mean, Sum, None };
  Reduction reduction_;
  bool ignores_;
  int64_t ignored_;
};

std::vector<Edge*> lower_cross_entropy(NodeReader& node, Graph& graph) {
  Edge* logarithms =
      graph.add_node(node.node(), "LogSoftmax", {node.input(0)}).set_integer("axis", 1).output();
  Node& loss = graph.add_node(node.node(), "NegativeLogLikelihoodLoss",
                              {logarithms, node.input(1), node.input(2)});
  loss.set_text("reduction", node.text("reduction", "mean"));
  if (node.has("ignore_index")) loss.set_integer("ignore_index", node.integer("ignore_index"));
  return {loss.output(), logarithms};
}

constexpr OpRow kRows[] = {
    {"NegativeLogLikelihoodLoss", {12}, {2, 3}, kFloats, make<NegativeLogLikelihood>},
    {"SoftmaxCrossEntropyLoss", {12}, {2, 3, 2}, kFloats, lower_cross_entropy},
};

}  // namespace

OpRows losses_ops() { return kRows; }

}  // namespace onnxlet

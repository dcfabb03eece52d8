// If.
#include "ops/op.h"

namespace onnxlet {
namespace {

class If final : public Op {
 public:
  explicit If(NodeReader& node)
      : then_(branch(node, "then_branch")), else_(branch(node, "else_branch")) {}

  std::unique_ptr<Flow> begin() const override { return std::make_unique<Choice>(*this); }

 private:
  class Choice final : public Flow {
   public:
    explicit Choice(const If& op) : op_(op) {}

    int next(std::vector<Value>& values, Workspace& /*workspace*/) override {
      if (std::exchange(has_chosen_, true)) return kDone;
      const Tensor& condition = values[0].tensor();
      require(condition.type() == DType::Bool, "the condition has type {}, but must be bool",
              condition.type());
      const bool holds = to_int(condition) != 0;
      values.clear();
      return holds ? op_.then_ : op_.else_;
    }

    bool hands_on(size_t /*index*/) const override { return has_chosen_; }

   private:
    const If& op_;
    bool has_chosen_ = false;
  };

  static int branch(NodeReader& node, const char* name) {
    const auto [index, graph] = node.subgraph(name);
    require(graph.inputs.empty(), "{} may have no inputs", name);
    require(graph.outputs.size() == node.output_count(), "{} has {} outputs, but the node has {}",
            name, graph.outputs.size(), node.output_count());
    return index;
  }

  int then_;
  int else_;
};

constexpr OpRow kRows[] = {
    {"If", {1}, {1, 1, kOpen}, kBool, make<If>},
};

}  // namespace

OpRows if_ops() { return kRows; }

}  // namespace onnxlet

// The preview's FlexAttention. Its subgraphs see the whole score matrix, so that is held.
#include "kernels/reduction/softmax.h"
#include "ops/attention/head_attributes.h"
#include "ops/attention/heads.h"
#include "ops/attention/plain_attention.h"
#include "ops/linear/contraction.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class FlexAttention final : public Op {
 public:
  explicit FlexAttention(NodeReader& node)
      : scale_(read_scale(node)),
        precision_(node.type("softmax_precision", DType::Undefined)),
        score_mod_(modifier(node, "score_mod")),
        prob_mod_(modifier(node, "prob_mod")) {
    require(is_in(precision_, kFloats | types(DType::Undefined)), "softmax_precision may not be {}",
            precision_);
  }

  std::unique_ptr<Flow> begin() const override { return std::make_unique<Stages>(*this); }

  // Without subgraphs, the executor runs it as any other operator.
  void run(RunCall& call) override {
    std::vector<Value> values{call.value(0), call.value(1), call.value(2)};
    Stages(*this).next(values, call.workspace());
    call.set_output(0, values[0]);
  }

 private:
  static constexpr int kAbsent = -2;

  class Stages final : public Flow {
   public:
    explicit Stages(const FlexAttention& op) : op_(op) {}

    int next(std::vector<Value>& values, Workspace& workspace) override {
      const RunCall call({}, 0, {}, workspace);
      for (;;) {
        const int stage = stage_++;
        const Tensor result = stage == 0   ? score(call, values)
                              : stage == 1 ? normalize(modified(call, values[0]))
                                           : sum_values(call, modified(call, values[0]));
        values.assign(1, call.converted(result, stage < 2 ? scores_.type() : value_.type()));
        const int subgraph = stage == 0 ? op_.score_mod_ : stage == 1 ? op_.prob_mod_ : kDone;
        if (subgraph != kAbsent) return subgraph;
      }
    }

   private:
    Tensor score(const RunCall& call, const std::vector<Value>& inputs) {
      const Tensor& query = inputs[0].tensor();
      const Tensor& key = inputs[1].tensor();
      value_ = inputs[2].tensor();
      for (const Value& input : inputs) {
        require(input.header().rank() == 4 && input.header().type() == query.type() &&
                    is_in(query.type(), kFloats),
                "Q, K and V must have rank 4, and one floating-point type");
      }
      set_sizes(sizes_, HeadLayout(query.shape(), 0), HeadLayout(key.shape(), 0),
                HeadLayout(value_.shape(), 0), op_.scale_);
      type_ = query.type() == DType::Float64 ? DType::Float64 : DType::Float32;
      Shape shape = query.shape();
      shape[3] = key.shape()[2];
      scores_ =
          Tensor(op_.precision_ == DType::Undefined ? type_ : op_.precision_, shape, Buffer());
      return multiply(call, "bhqd,,bhkd->bhqk", query, sizes_.scale, key).reshaped(shape);
    }

    Tensor normalize(const Tensor& scores) const {
      Tensor weights = scores.clone();
      for (size_t first = 0; first < weights.size(); first += sizes_.keys) {
        if (type_ == DType::Float32) {
          float* row = weights.data<float>() + first;
          softmax_row(row, row, sizes_.keys);
        } else {
          softmax_of_doubles(weights.data<double>() + first, sizes_.keys);
        }
      }
      return weights;
    }

    Tensor sum_values(const RunCall& call, const Tensor& weights) const {
      Shape shape = weights.shape();
      shape[3] = value_.shape()[3];
      return multiply(call, "bhqk,,bhkd->bhqd", weights, 1, value_).reshaped(shape);
    }

    Tensor modified(const RunCall& call, const Value& value) const {
      const Tensor& tensor = value.tensor();
      require(tensor.type() == scores_.type() && tensor.shape() == scores_.shape(),
              "a modifier gives {} {} for {} {}", tensor.type(), tensor.shape(), scores_.type(),
              scores_.shape());
      return call.converted(tensor, type_);
    }

    // The query heads that share a head of `shared` count as further rows.
    Tensor multiply(const RunCall& call, const char* equation, const Tensor& rows, double scale,
                    const Tensor& shared) const {
      Shape grouped = rows.shape();
      grouped[1] = shared.shape()[1];
      grouped[2] *= sizes_.group;
      const Shape shapes[] = {grouped, {}, shared.shape()};
      Tensor operands[] = {rows.reshaped(grouped), Tensor::scalar(scale), shared};
      for (Tensor& operand : operands) operand = call.converted(operand, type_);
      Contraction contraction(equation);
      contraction.plan(shapes);
      return contraction(call, operands);
    }

    const FlexAttention& op_;
    int stage_ = 0;
    Attention sizes_;
    DType type_ = DType::Undefined;  // of the arithmetic
    Tensor scores_;                  // a placeholder for what the modifiers take and give
    Tensor value_;
  };

  static int modifier(NodeReader& node, const char* name) {
    if (!node.has(name)) return kAbsent;
    const auto [index, graph] = node.subgraph(name);
    require(graph.inputs.size() == 1 && graph.outputs.size() == 1,
            "{} must have one input and one output", name);
    return index;
  }

  std::optional<float> scale_;
  DType precision_;
  int score_mod_;
  int prob_mod_;
};

constexpr OpRow kRows[] = {
    {"ai.onnx.preview.FlexAttention", {1}, {3, 3}, kFloats, make<FlexAttention>},
};

}  // namespace

OpRows flex_attention_ops() { return kRows; }

}  // namespace onnxlet

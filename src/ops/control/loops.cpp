// Loop and Scan.
#include <algorithm>

#include "ops/control/parts.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

// The only subgraph of these operators.
constexpr int kBody = 0;

// An empty stack for each of the body's outputs from `first` on. If the body never runs, all that
// is known of them is what it declares; unknown dimensions become 0.
std::vector<Stack> stacks_for(const Graph& body, size_t first) {
  std::vector<Stack> stacks;
  for (size_t i = first; i < body.outputs.size(); ++i) {
    const Port& port = body.outputs[i];
    DType type = port.declared.element;
    if (type == DType::Undefined) type = DType::Float32;
    Shape shape;
    if (port.declared.shape) {
      for (const Dimension& dim : *port.declared.shape) {
        shape.push_back(std::max<int64_t>(dim.size, 0));
      }
    }
    stacks.emplace_back(Tensor(type, shape, Buffer()));
  }
  return stacks;
}

// Moves the last values onto the stacks, one to each.
void push_last(std::vector<Value>& values, std::vector<Stack>& stacks, Workspace& workspace) {
  for (size_t i = stacks.size(); i-- > 0; values.pop_back()) {
    stacks[i].push(values.back().tensor(), workspace);
  }
}

void require_body(const Graph& body, size_t inputs, size_t least_outputs) {
  require(body.inputs.size() == inputs, "the body has {} inputs, but must have {}",
          body.inputs.size(), inputs);
  require(body.outputs.size() >= least_outputs, "the body has {} outputs, but must have {}",
          body.outputs.size(), least_outputs);
}

class Loop final : public Op {
 public:
  explicit Loop(NodeReader& node) : carried_(std::max<size_t>(node.input_count(), 2) - 2) {
    const Graph& body = node.subgraph("body").graph;
    require_body(body, 2 + carried_, 1 + std::max(carried_, node.output_count()));
    stacks_ = stacks_for(body, 1 + carried_);
    // Some exporters declare the iteration number and the condition as lists of one.
    for (size_t i = 0; i < 2; ++i) {
      const auto& declared = body.inputs[i].declared.shape;
      if (declared && declared->size() == 1) control_shapes_[i] = {1};
    }
  }

  std::unique_ptr<Flow> begin() const override { return std::make_unique<Iterations>(*this); }

 private:
  class Iterations final : public Flow {
   public:
    explicit Iterations(const Loop& op) : op_(op), stacks_(op.stacks_) {}

    int next(std::vector<Value>& values, Workspace& workspace) override {
      if (done_ == 0) {
        values.resize(2 + op_.carried_);
        if (!values[0].is_none()) limit_ = control(values[0], DType::Int64, "trip count");
      } else {
        push_last(values, stacks_, workspace);
        values.emplace(values.begin());
      }
      // The body's condition counts without a `cond` input too: onnxscript's `break` is that.
      const bool holds = values[1].is_none() || control(values[1], DType::Bool, "condition") != 0;
      if (done_ < limit_ && holds) {
        values[0] = argument(0, DType::Int64, done_++, workspace);
        values[1] = argument(1, DType::Bool, holds, workspace);
        return kBody;
      }
      values.erase(values.begin(), values.begin() + 2);
      for (const Stack& stack : stacks_) values.emplace_back(stack.finish(0, false, workspace));
      return kDone;
    }

    bool hands_on(size_t index) const override {
      const size_t first_carried = done_ == 0 ? 2 : 1;
      return index >= first_carried && index < first_carried + op_.carried_;
    }

   private:
    static int64_t control(const Value& value, DType type, const char* role) {
      const Tensor& tensor = value.tensor();
      require(tensor.type() == type, "the {} has type {}, but must be {}", role, tensor.type(),
              type);
      return to_int(tensor);
    }

    Tensor argument(size_t index, DType type, int64_t value, Workspace& workspace) const {
      Tensor tensor = new_tensor(type, op_.control_shapes_[index], workspace);
      store_int(type, tensor.raw(), 0, value);
      return tensor;
    }

    const Loop& op_;
    std::vector<Stack> stacks_;
    int64_t done_ = 0;
    int64_t limit_ = INT64_MAX;
  };

  size_t carried_;
  Shape control_shapes_[2];
  std::vector<Stack> stacks_;
};

class Scan final : public Op {
 public:
  explicit Scan(NodeReader& node) : is_batched_(node.opset() < 9) {
    const int64_t inputs = int64_t{0} + node.input_count() - is_batched_;
    const int64_t scanned = node.integer("num_scan_inputs");
    require(scanned >= 1 && scanned <= inputs, "num_scan_inputs is {}, but there are {} inputs",
            scanned, inputs);
    states_ = inputs - scanned;
    const Graph& body = node.subgraph("body").graph;
    require_body(body, inputs, std::max(states_, node.output_count()));
    stacks_ = stacks_for(body, states_);

    const auto list = [&](const char* name, size_t count, bool exists) {
      const Ints given = exists ? node.integers(name) : Ints();
      require(given.empty() || given.size() == count, "{} has {} values, but must have {}", name,
              given.size(), count);
      std::vector<int64_t> values(given.begin(), given.end());
      values.resize(count);
      return values;
    };
    input_axes_ = list("scan_input_axes", scanned, !is_batched_);
    input_directions_ = list(is_batched_ ? "directions" : "scan_input_directions", scanned, true);
    output_axes_ = list("scan_output_axes", stacks_.size(), !is_batched_);
    output_directions_ = list("scan_output_directions", stacks_.size(), !is_batched_);
    for (const Ints directions : {Ints(input_directions_), Ints(output_directions_)}) {
      for (const int64_t direction : directions) {
        require(direction == 0 || direction == 1, "direction {} must be 0 or 1", direction);
      }
    }
    if (is_batched_) batch_stacks_ = stacks_for(body, 0);
  }

  std::unique_ptr<Flow> begin() const override {
    if (is_batched_) return std::make_unique<Batch>(*this);
    return std::make_unique<Steps>(*this);
  }

 private:
  class Steps final : public Flow {
   public:
    explicit Steps(const Scan& op) : op_(op), stacks_(op.stacks_) {}

    int next(std::vector<Value>& values, Workspace& workspace) override {
      if (done_ == 0) {
        take_inputs(values);
      } else {
        push_last(values, stacks_, workspace);
      }
      if (done_ == length_) {
        for (size_t i = 0; i < stacks_.size(); ++i) {
          values.emplace_back(
              stacks_[i].finish(op_.output_axes_[i], op_.output_directions_[i] != 0, workspace));
        }
        return kDone;
      }
      for (size_t i = 0; i < inputs_.size(); ++i) {
        const size_t axis = resolve_axis(op_.input_axes_[i], inputs_[i].rank());
        const size_t position = op_.input_directions_[i] != 0 ? length_ - 1 - done_ : done_;
        values.emplace_back(cut_layer(inputs_[i], axis, position, workspace));
      }
      ++done_;
      return kBody;
    }

   private:
    void take_inputs(std::vector<Value>& values) {
      for (size_t i = 0; i < op_.input_axes_.size(); ++i) {
        inputs_.push_back(values[op_.states_ + i].tensor());
        const size_t length = inputs_[i].dim(op_.input_axes_[i]);
        require(i == 0 || length == length_, "the scan inputs have lengths {} and {}", length_,
                length);
        length_ = length;
      }
      values.resize(op_.states_);
    }

    const Scan& op_;
    std::vector<Tensor> inputs_;
    std::vector<Stack> stacks_;
    size_t length_ = 0;
    size_t done_ = 0;
  };

  // Opset 8 scans each item of a batch by itself, for a length of its own.
  class Batch final : public Flow {
   public:
    explicit Batch(const Scan& op) : op_(op), stacks_(op.batch_stacks_) {}

    int next(std::vector<Value>& values, Workspace& workspace) override {
      if (inputs_.empty()) take_inputs(values);
      if (lengths_.empty()) return finish_without_steps(values, workspace);
      for (; done_ < lengths_.size(); ++done_) {
        if (!steps_) start_item(values, workspace);
        if (steps_->next(values, workspace) != kDone) return kBody;
        steps_.reset();
        for (size_t i = op_.states_; i < values.size(); ++i) pad(values[i].tensor());
        push_last(values, stacks_, workspace);
      }
      for (const Stack& stack : stacks_) values.emplace_back(stack.finish(0, false, workspace));
      return kDone;
    }

   private:
    void take_inputs(std::vector<Value>& values) {
      const size_t batch = values.back().tensor().dim(0);
      longest_ = values.back().tensor().dim(1);
      for (size_t i = 1; i < values.size(); ++i) {
        const Tensor& input = values[i].tensor();
        require(input.dim(0) == batch && (i <= op_.states_ || input.dim(1) == longest_),
                "input {} has shape {}, but the batch has {} sequences of length {}", i,
                input.shape(), batch, longest_);
        inputs_.push_back(input);
      }
      if (!values[0].is_none()) {
        lengths_ = to_ints(values[0].tensor());
        require(lengths_.size() == batch, "there are {} sequence_lens for a batch of {}",
                lengths_.size(), batch);
      } else if (longest_ > 0) {
        lengths_.assign(batch, longest_);
      }
      values.clear();
    }

    int finish_without_steps(std::vector<Value>& values, Workspace& workspace) const {
      for (size_t i = 0; i < op_.states_; ++i) values.emplace_back(inputs_[i]);
      for (const Stack& stack : op_.stacks_) {
        const Tensor empty = stack.finish(0, false, workspace);
        Shape shape = inputs_.back().shape().slice(0, 2);
        shape.append(empty.shape().slice(1));
        values.emplace_back(empty.reshaped(shape));
      }
      return kDone;
    }

    void start_item(std::vector<Value>& values, Workspace& workspace) {
      const int64_t length = lengths_[done_];
      require(length >= 0 && length <= longest_, "sequence length {} is not in [0, {}]", length,
              longest_);
      for (size_t i = 0; i < inputs_.size(); ++i) {
        const Tensor item = cut_layer(inputs_[i], 0, done_, workspace);
        values.emplace_back(i < op_.states_ ? item : cut_part(item, 0, 0, length, workspace));
      }
      steps_ = std::make_unique<Steps>(op_);
    }

    void pad(Tensor& output) const {
      Shape shape = output.shape();
      shape[0] = longest_;
      Tensor padded = Tensor::zeros(output.type(), shape);
      put_part(output, padded, 0, 0);
      padded.own_strings();
      output = padded;
    }

    const Scan& op_;
    std::vector<Tensor> inputs_;
    std::vector<int64_t> lengths_;
    std::vector<Stack> stacks_;
    std::unique_ptr<Flow> steps_;
    size_t longest_ = 0;
    size_t done_ = 0;
  };

  bool is_batched_;
  size_t states_;
  std::vector<int64_t> input_axes_;
  std::vector<int64_t> input_directions_;
  std::vector<int64_t> output_axes_;
  std::vector<int64_t> output_directions_;
  std::vector<Stack> stacks_;
  std::vector<Stack> batch_stacks_;
};

constexpr OpRow kRows[] = {
    {"Loop", {1}, {0, kOpen, kOpen}, kAnyType, make<Loop>},
    {"Scan", {8}, {0, kOpen, kOpen}, kAnyType, make<Scan>},
};

}  // namespace

OpRows loops_ops() { return kRows; }

}  // namespace onnxlet

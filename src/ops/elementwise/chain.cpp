// A Chain is a list of steps, kept as its "$steps" attribute. Its values are numbered: first the
// result of each step, then the inputs.
#include "ops/elementwise/chain.h"

#include <algorithm>
#include <bit>

#include "ops/elementwise/elementwise.h"
#include "ops/op.h"
#include "ops/elementwise/unary.h"

namespace onnxlet {
namespace {

static_assert(kLongestChain < Broadcaster::kMostOperands);
constexpr size_t kMostValues = kLongestChain + Broadcaster::kMostOperands;

// All intermediate results of a chunk fit in this many floats, and so in a first-level cache.
constexpr size_t kRegisterFloats = 3072;

struct Step {
  bool is_binary() const { return function.kind == UnaryFunction::Kind::Identity; }

  UnaryFunction function;
  BinaryKind kind = BinaryKind::Add;
  uint8_t operands[2] = {};  // the same value twice for a function
};

std::optional<Step> step_of(const Node& node) {
  if (const auto function = function_of(node)) {
    return function->has_vector_loop() ? std::optional(Step{*function}) : std::nullopt;
  }
  // Before opset 7, operands broadcast by other rules.
  if (node.opset < 7 || node.inputs().size() != 2) return std::nullopt;
  if (node.is("Sum")) return Step{};
  // In the order of BinaryKind.
  constexpr const char* kNames[] = {"Add", "Sub", "Mul", "Div", "Min", "Max", "PRelu"};
  for (size_t i = 0; i < std::size(kNames); ++i) {
    if (node.is(kNames[i])) return Step{{}, static_cast<BinaryKind>(i)};
  }
  return std::nullopt;
}

constexpr size_t kFieldsPerStep = 6;

void write_step(const Step& step, float* fields) {
  fields[0] = static_cast<float>(step.function.kind);
  fields[1] = step.function.alpha;
  fields[2] = step.function.beta;
  fields[3] = static_cast<float>(step.kind);
  fields[4] = step.operands[0];
  fields[5] = step.operands[1];
}

Step read_step(const float* fields) {
  return {{static_cast<UnaryFunction::Kind>(fields[0]), fields[1], fields[2]},
          static_cast<BinaryKind>(fields[3]),
          {static_cast<uint8_t>(fields[4]), static_cast<uint8_t>(fields[5])}};
}

// A step with fewer elements than the result runs first, on whole tensors, so that broadcasting
// does not repeat its work. The others run together, chunk by chunk.
class Chain final : public Op {
 public:
  explicit Chain(NodeReader& node) {
    const std::span<const float> fields = node.reals("$steps");
    for (; length_ < fields.size() / kFieldsPerStep; ++length_) {
      steps_[length_] = read_step(&fields[length_ * kFieldsPerStep]);
      loops_[length_] = binary_loop(steps_[length_].kind, DType::Float32);
    }
  }

  void reshape(ReshapeCall& call) override {
    Shape shapes[kMostValues];
    for (size_t i = 0; i < call.input_count(); ++i) {
      call.require_type(i, types(DType::Float32));
      call.allow_in_place(i);
      shapes[length_ + i] = call.shape(i);
    }
    for (size_t i = 0; i < length_; ++i) {
      shapes[i] = broadcast(shapes[steps_[i].operands[0]], shapes[steps_[i].operands[1]]);
    }
    const Shape& shape = shapes[length_ - 1];
    call.declare(0, DType::Float32, shape);

    uint32_t read = 0;
    fused_ = 0;
    for (size_t i = 0; i < length_; ++i) {
      if (shapes[i].count() != shape.count()) continue;
      fused_ |= 1U << i;
      read |= 1U << steps_[i].operands[0] | 1U << steps_[i].operands[1];
    }
    Broadcaster::Operand operands[Broadcaster::kMostOperands];
    source_count_ = 0;
    for (uint32_t rest = read & ~fused_; rest != 0; rest &= rest - 1) {
      sources_[source_count_] = std::countr_zero(rest);
      operands[source_count_++] = {&shapes[std::countr_zero(rest)], sizeof(float)};
    }
    broadcaster_ = Broadcaster(shape, {operands, source_count_});
    assign_registers();
  }

  void run(RunCall& call) override {
    std::vector<Tensor> early(fused_ + 1 == 1U << length_ ? 0 : length_);
    const auto tensor = [&](size_t value) -> const Tensor& {
      return value < length_ ? early[value] : call.input(value - length_);
    };
    for (size_t i = 0; i < early.size(); ++i) {
      if (is_fused(i)) continue;
      const Step& step = steps_[i];
      const Tensor& first = tensor(step.operands[0]);
      early[i] = step.is_binary() ? combined(call, step.kind, first, tensor(step.operands[1]))
                                  : mapped(call, step.function, first);
    }
    const void* sources[Broadcaster::kMostOperands];
    for (size_t i = 0; i < source_count_; ++i) sources[i] = tensor(sources_[i]).raw();
    auto* y = call.output().data<float>();
    broadcaster_(sources, call.workspace(),
                 [&](const Broadcaster::Block& block) { run_block(block, y + block.first); });
  }

 private:
  bool is_fused(size_t value) const { return (fused_ >> value & 1) != 0; }

  // Going backwards, a result gets its register from its last reader, and frees it when it is made.
  void assign_registers() {
    uint32_t assigned = 0;
    uint32_t busy = 0;
    size_t count = 1;
    for (size_t i = length_; i-- > 0;) {
      if (!is_fused(i)) continue;
      if (i + 1 < length_) busy &= ~(1U << registers_[i]);
      for (const uint8_t value : steps_[i].operands) {
        if (!is_fused(value) || (assigned >> value & 1) != 0) continue;
        assigned |= 1U << value;
        registers_[value] = std::countr_one(busy);
        busy |= 1U << registers_[value];
        count = std::max<size_t>(count, registers_[value] + 1);
      }
    }
    chunk_ = std::min<size_t>(kRegisterFloats / count / 16 * 16, 1024);
  }

  void run_block(const Broadcaster::Block& block, float* y) const {
    alignas(16) float registers[kRegisterFloats];
    const float* values[kMostValues];
    for (size_t first = 0; first < block.count; first += chunk_) {
      const size_t count = std::min(chunk_, block.count - first);
      for (size_t i = 0; i < source_count_; ++i) values[sources_[i]] = block.floats(i) + first;
      for (size_t i = 0; i < length_; ++i) {
        if (!is_fused(i)) continue;
        const Step& step = steps_[i];
        float* result = i + 1 == length_ ? y + first : registers + registers_[i] * chunk_;
        if (step.is_binary()) {
          loops_[i](values[step.operands[0]], values[step.operands[1]], result, count);
        } else {
          map_floats(step.function, values[step.operands[0]], result, count);
        }
        values[i] = result;
      }
    }
  }

  size_t length_ = 0;
  Step steps_[kLongestChain];
  BinaryLoop loops_[kLongestChain] = {};

  uint32_t fused_ = 0;  // a bit for each step that runs by chunks
  uint8_t registers_[kLongestChain] = {};
  size_t chunk_ = 0;
  size_t source_count_ = 0;
  uint8_t sources_[Broadcaster::kMostOperands] = {};  // the values that the broadcaster brings
  Broadcaster broadcaster_;
};

constexpr OpRow kRows[] = {
    {"onnxlet.Chain", {1}, {1, Broadcaster::kMostOperands}, types(DType::Float32), make<Chain>},
};

}  // namespace

bool is_chainable(const Node& node) {
  return node.output() && node.output()->type == DType::Float32 && step_of(node);
}

Edge* add_chain(Graph& graph, std::span<Node* const> nodes) {
  Node& chain = graph.add_node(*nodes.back(), "onnxlet.Chain", {});
  Edge* values[kMostValues];
  size_t value_count = 0;
  for (const Node* node : nodes) values[value_count++] = node->output();
  float fields[kLongestChain * kFieldsPerStep];
  for (size_t i = 0; i < nodes.size(); ++i) {
    Step step = *step_of(*nodes[i]);
    for (size_t side = 0; side < 2; ++side) {
      Edge* edge = nodes[i]->input(step.is_binary() ? side : 0);
      const size_t value = std::find(values, values + value_count, edge) - values;
      if (value == value_count) {
        values[value_count++] = edge;
        chain.set_input(value - nodes.size(), edge);
      }
      step.operands[side] = value;
    }
    write_step(step, fields + i * kFieldsPerStep);
  }
  chain.set_reals("$steps", {fields, nodes.size() * kFieldsPerStep});
  return chain.output();
}

OpRows chain_ops() { return kRows; }

}  // namespace onnxlet

// onnxlet.Chain on the CPU.
#include <algorithm>
#include <bit>

#include "ops/elementwise/chain_description.h"
#include "ops/elementwise/elementwise.h"

namespace onnxlet {
namespace {

static_assert(ChainProgram::kMostInputs <= Broadcaster::kMostOperands);

// All intermediate results of a chunk fit in this many floats, and so in a first-level cache.
constexpr size_t kRegisterFloats = 3072;

// A step with fewer elements than the result runs first, on whole tensors, so that broadcasting
// does not repeat its work. The others run together, chunk by chunk.
class Chain final : public ChainDescription {
 public:
  explicit Chain(NodeReader& node) : ChainDescription(node) {
    for (size_t i = 0; i < program_.length; ++i)
      loops_[i] = binary_loop(program_.steps[i].kind, DType::Float32);
  }

  void reshape(ReshapeCall& call) override {
    Shapes shapes;
    declare(call, shapes);
    for (size_t i = 0; i < call.input_count(); ++i) call.allow_in_place(i);
    const Shape& shape = shapes[program_.length - 1];

    uint32_t read = 0;
    fused_ = 0;
    for (size_t i = 0; i < program_.length; ++i) {
      if (shapes[i].count() != shape.count()) continue;
      fused_ |= 1U << i;
      read |= 1U << program_.steps[i].operands[0] | 1U << program_.steps[i].operands[1];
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
    std::vector<Tensor> early(fused_ + 1 == 1U << program_.length ? 0 : program_.length);
    const auto tensor = [&](size_t value) -> const Tensor& {
      return value < program_.length ? early[value] : call.input(value - program_.length);
    };
    for (size_t i = 0; i < early.size(); ++i) {
      if (is_fused(i)) continue;
      const Step& step = program_.steps[i];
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
    for (size_t i = program_.length; i-- > 0;) {
      if (!is_fused(i)) continue;
      if (i + 1 < program_.length) busy &= ~(1U << registers_[i]);
      for (const uint8_t value : program_.steps[i].operands) {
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
    const float* values[ChainProgram::kMostValues];
    for (size_t first = 0; first < block.count; first += chunk_) {
      const size_t count = std::min(chunk_, block.count - first);
      for (size_t i = 0; i < source_count_; ++i) values[sources_[i]] = block.floats(i) + first;
      for (size_t i = 0; i < program_.length; ++i) {
        if (!is_fused(i)) continue;
        const Step& step = program_.steps[i];
        float* result = i + 1 == program_.length ? y + first : registers + registers_[i] * chunk_;
        if (step.is_binary()) {
          loops_[i](values[step.operands[0]], values[step.operands[1]], result, count);
        } else {
          map_floats(step.function, values[step.operands[0]], result, count);
        }
        values[i] = result;
      }
    }
  }

  BinaryLoop loops_[kLongestChain] = {};

  uint32_t fused_ = 0;  // a bit for each step that runs by chunks
  uint8_t registers_[kLongestChain] = {};
  size_t chunk_ = 0;
  size_t source_count_ = 0;
  uint8_t sources_[Broadcaster::kMostOperands] = {};  // the values that the broadcaster brings
  Broadcaster broadcaster_;
};

constexpr OpRow kRows[] = {
    {"onnxlet.Chain", {1}, {1, ChainProgram::kMostInputs}, types(DType::Float32), make<Chain>},
};

}  // namespace

OpRows chain_ops() { return kRows; }

}  // namespace onnxlet

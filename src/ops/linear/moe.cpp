// com.microsoft's MoE and QMoE on the CPU. Each expert takes all its tokens at once, and the
// weights of an expert that no token chose are not read.
#include <algorithm>

#include "kernels/elementwise/activation.h"
#include "kernels/reduction/ranking.h"
#include "kernels/reduction/softmax.h"
#include "ops/linear/expert_weights.h"

namespace onnxlet {
namespace {

class MoE final : public MoEDescription {
 public:
  MoE(NodeReader& node, bool is_quantized)
      : MoEDescription(node, is_quantized), first_(node, layers_[0]), second_(node, layers_[1]) {}

  void run(RunCall& call) override {
    const auto& [first, second] = layers_;
    const size_t width = first.depth;
    const Tensor shares = call.temporary(DType::Float32, call.shape(kScores));
    const Tensor choices = call.temporary(DType::Bool, shares.shape());
    auto* share = shares.buffer().data<float>();
    auto* is_chosen = choices.buffer().data<bool>();
    route(call, share, is_chosen);

    const Buffer scratch = call.workspace().borrow(
        (uint64_t{tokens_} * (width + uint64_t{first.columns}) + first.columns) * sizeof(float));
    auto* outer = scratch.data<float>();
    float* inner = outer + tokens_ * width;
    const auto* x = call.input(kTokens).data<float>();
    auto* y = call.output().data<float>();
    std::fill_n(y, tokens_ * width, 0.0F);
    for (size_t expert = 0; expert < first.experts; ++expert) {
      size_t rows = 0;
      for (size_t token = 0; token < tokens_; ++token) {
        if (!is_chosen[token * first.experts + expert]) continue;
        std::copy_n(x + token * width, width, outer + rows++ * width);
      }
      if (rows == 0) continue;
      first_.multiply(call, first, expert, rows, outer, inner);
      activate_rows(inner, rows, inner + tokens_ * first.columns);
      second_.multiply(call, second, expert, rows, inner, outer);
      const float* result = outer;
      for (size_t token = 0; token < tokens_; ++token) {
        const size_t pair = token * first.experts + expert;
        if (!is_chosen[pair]) continue;
        for (size_t i = 0; i < width; ++i) y[token * width + i] += share[pair] * *result++;
      }
    }
  }

 private:
  // Fills both tables, which are [tokens, experts].
  void route(const RunCall& call, float* shares, bool* is_chosen) const {
    const size_t experts = layers_[0].experts;
    const Tensor& scores = call.input(kScores);
    const Buffer scratch = call.workspace().borrow(uint64_t{experts} * 2 * sizeof(uint64_t));
    const std::span best(scratch.data<uint64_t>(), chosen_);
    std::fill_n(is_chosen, scores.size(), false);
    for (size_t row = 0; row < scores.size(); row += experts) {
      if (call.has(kShares)) {
        std::copy_n(call.input(kShares).data<float>() + row, experts, shares + row);
      } else {
        softmax_row(scores.data<float>() + row, shares + row, experts);
      }
      rank_places(DType::Float32, scores.raw(), row, 1, experts, true, best.size(), best.data());
      float sum = 0;
      for (const uint64_t ranked : best) {
        const size_t pair = row + static_cast<uint32_t>(ranked);
        is_chosen[pair] = true;
        sum += shares[pair];
      }
      if (!normalizes_ || sum == 0) continue;
      for (size_t i = 0; i < experts; ++i) shares[row + i] /= sum;
    }
  }

  // In place. Gating halves the rows, and needs room for one at `spare`.
  void activate_rows(float* x, size_t rows, float* spare) const {
    const size_t width = layers_[1].depth;
    if (gating_ == Gating::None) {
      activate(activation_, x, x, rows * width);
      return;
    }
    const size_t step = gating_ == Gating::Interleaved ? 2 : 1;
    for (size_t row = 0; row < rows; ++row) {
      const float* gates = x + row * 2 * width;
      const float* others = gates + (step == 2 ? 1 : width);
      for (size_t i = 0; i < width; ++i) spare[i] = std::min(gates[i * step], limit_);
      activate(activation_, spare, spare, width);
      for (size_t i = 0; i < width; ++i) {
        const float other = std::max(std::min(others[i * step], limit_), -limit_);
        x[row * width + i] = spare[i] * (other + offset_);
      }
    }
  }

  ExpertWeights first_;
  ExpertWeights second_;
};

constexpr TypeSet kTypes = kHalves | types(DType::Float32);
constexpr Traits kTraits = kHalfAsFloat | kKeepsShape | kWidens;

constexpr OpRow kRows[] = {
    {"com.microsoft.MoE", {1}, {3, 8}, kTypes, make<MoE, false>, kTraits},
    {"com.microsoft.QMoE", {1}, {3, 21}, kTypes, make<MoE, true>, kTraits},
};

}  // namespace

OpRows moe_ops() { return kRows; }

}  // namespace onnxlet

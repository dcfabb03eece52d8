// The random operators and Dropout. Each node has a stream of its own, which goes on from run to
// run. With a seed, every session draws the same one.
//
// Dropout is lowered to nothing where it is sure to drop nothing, and otherwise to onnxlet.Dropout:
// the same operator, with `typed_mask` for the opsets whose mask has the type of the data.
#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cmath>
#include <numbers>
#include <optional>

#include "ops/op.h"

namespace onnxlet {
namespace {

// SplitMix64.
class Stream {
 public:
  void seed(uint64_t seed) { state_ = scramble(seed); }

  void seed_from_real(NodeReader& node) {
    if (node.has("seed")) seed(std::bit_cast<uint32_t>(node.real("seed")));
  }

  // In [0, 1).
  double uniform() {
    if (!state_) seed(fresh_seed());
    *state_ += 0x9e3779b97f4a7c15;
    return static_cast<double>(scramble(*state_) >> 11) * 0x1p-53;
  }

  // Box and Muller's transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  // Not every host has a source of entropy. The date tells pages apart, and the count tells streams
  // apart where clocks are coarse or stand still.
  static uint64_t fresh_seed() {
    static std::atomic<uint32_t> streams = 0;
    const uint64_t date = std::chrono::system_clock::now().time_since_epoch().count();
    const uint64_t ticks = std::chrono::steady_clock::now().time_since_epoch().count();
    return scramble(scramble(date) + ticks) + streams++;
  }

  static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  std::optional<uint64_t> state_;
};

enum class Law : uint8_t { Uniform, Normal, Bernoulli };

// One draw for each element of a shape, which is an attribute or that of the input.
class Draw final : public Op {
 public:
  Draw(NodeReader& node, Law law)
      : law_(law),
        type_(node.type("dtype", node.has_input(0) ? DType::Undefined : DType::Float32)) {
    stream_.seed_from_real(node);
    if (!node.has_input(0)) {
      require(node.has("shape"), "attribute \"shape\" is missing");
      shape_ = Shape(node.integers("shape"));
    }
    if (law == Law::Bernoulli) return;
    first_ = node.real(law == Law::Normal ? "mean" : "low", 0);
    second_ = node.real(law == Law::Normal ? "scale" : "high", 1);
  }

  void reshape(ReshapeCall& call) override {
    const DType type = type_ == DType::Undefined ? call.type(0) : type_;
    require(is_in(type, law_ == Law::Bernoulli ? kNumbers | kBool : kFloats),
            "the output may not have type {}", type);
    call.declare(0, type, call.has(0) ? call.shape(0) : shape_);
  }

  void run(RunCall& call) override {
    Tensor& y = call.output();
    const auto store = [&](size_t i, double value) { store_double(y.type(), y.raw(), i, value); };
    for (size_t i = 0; i < y.size(); ++i) {
      if (law_ == Law::Bernoulli) {
        store(i, stream_.uniform() < load_double(call.type(0), call.input(0).raw(), i));
      } else if (law_ == Law::Normal) {
        store(i, first_ + second_ * stream_.normal());
      } else {
        store(i, first_ + (second_ - first_) * stream_.uniform());
        // Rounding may reach the upper bound, which is excluded.
        if (second_ > first_ && load_double(y.type(), y.raw(), i) >= second_) store(i, first_);
      }
    }
  }

 private:
  Law law_;
  DType type_;
  Shape shape_;
  double first_ = 0;   // low, or mean
  double second_ = 0;  // high, or scale
  Stream stream_;
};

class Multinomial final : public Op {
 public:
  explicit Multinomial(NodeReader& node)
      : type_(node.type("dtype", DType::Int32)), samples_(node.integer("sample_size", 1)) {
    require(type_ == DType::Int32 || type_ == DType::Int64, "the output may not have type {}",
            type_);
    stream_.seed_from_real(node);
  }

  void reshape(ReshapeCall& call) override {
    call.require_rank(0, 2);
    require(call.shape(0)[1] > 0, "there are no classes");
    call.declare(0, type_, {call.shape(0)[0], samples_});
  }

  void run(RunCall& call) override {
    std::vector<double> logits = to_doubles(call.input(0));
    const size_t classes = call.input(0).dim(1);
    size_t next = 0;
    for (size_t start = 0; start < logits.size(); start += classes) {
      const std::span row(&logits[start], classes);
      const double largest = *std::max_element(row.begin(), row.end());
      double total = 0;
      for (double& value : row) value = total += value == largest ? 1 : std::exp(value - largest);
      for (int64_t i = 0; i < samples_; ++i) {
        const auto found = std::upper_bound(row.begin(), row.end() - 1, total * stream_.uniform());
        store_int(type_, call.output().raw(), next++, found - row.begin());
      }
    }
  }

 private:
  DType type_;
  int64_t samples_;
  Stream stream_;
};

class Dropout final : public Op {
 public:
  explicit Dropout(NodeReader& node) : has_typed_mask_(node.flag("typed_mask")) {
    if (node.has("seed")) stream_.seed(node.integer("seed"));
  }

  void reshape(ReshapeCall& call) override {
    ratio_ = 0;
    if (call.has(2)) call.require_type(2, kBool);
    if (call.has(2) && to_int(call.input(2)) != 0) {
      ratio_ = call.has(1) ? to_double(call.input(1)) : 0.5;
      require(ratio_ >= 0 && ratio_ < 1, "ratio {} is not in [0, 1)", ratio_);
    }
    if (ratio_ == 0) {
      call.declare_view(call.shape(0));
    } else {
      call.declare(0, call.type(0), call.shape(0));
    }
    call.declare(1, has_typed_mask_ ? call.type(0) : DType::Bool, call.shape(0));
  }

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    for (size_t i = 0; i < x.size(); ++i) {
      const bool is_kept = ratio_ == 0 || stream_.uniform() >= ratio_;
      if (call.output_count() > 1)
        store_int(call.output(1).type(), call.output(1).raw(), i, is_kept);
      if (ratio_ == 0) continue;
      const double value = load_double(x.type(), x.raw(), i) * is_kept / (1 - ratio_);
      store_double(x.type(), call.output().raw(), i, value);
    }
  }

 private:
  bool has_typed_mask_;
  double ratio_ = 0;
  Stream stream_;
};

std::vector<Edge*> lower_dropout(NodeReader& node, Graph& graph) {
  Edge* ratio = node.input(1);
  Edge* training = node.input(2);
  if (node.opset() < 12) {
    ratio = graph.add_constant(Tensor::scalar(node.real("ratio", 0.5F)));
    if (node.opset() < 7 && !node.flag("is_test")) {
      training = graph.add_constant(Tensor::scalar(true));
    }
  }
  const bool has_seed = node.opset() >= 12 && node.has("seed");
  const int64_t seed = has_seed ? node.integer("seed") : 0;
  const bool may_train = training && (!training->known() || to_int(*training->known()) != 0);
  const bool has_mask = node.has_output(1) && node.node().output(1)->is_used();
  if (!may_train && !has_mask) return {node.input(0)};

  Node& dropout = graph.add_node(node.node(), "onnxlet.Dropout", {node.input(0), ratio, training},
                                 1 + has_mask);
  dropout.set_integer("typed_mask", node.opset() < 10);
  if (has_seed) dropout.set_integer("seed", seed);
  return dropout.outputs;
}

constexpr OpRow kRows[] = {
    {"Bernoulli", {15}, {1, 1}, kFloats, make<Draw, Law::Bernoulli>, kRandom},
    {"Dropout", {1, 11}, {1, 1, 2}, kFloats, lower_dropout},
    {"Dropout", {12}, {1, 3, 2}, kFloats | kFloat8s, lower_dropout},
    {"Multinomial", {7}, {1, 1}, kFloats, make<Multinomial>, kRandom},
    {"RandomNormal", {1}, {0, 0}, kFloats, make<Draw, Law::Normal>, kRandom},
    {"RandomNormalLike", {1}, {1, 1}, kAnyType, make<Draw, Law::Normal>, kRandom},
    {"RandomUniform", {1}, {0, 0}, kFloats, make<Draw, Law::Uniform>, kRandom},
    {"RandomUniformLike", {1}, {1, 1}, kAnyType, make<Draw, Law::Uniform>, kRandom},
    {"onnxlet.Dropout", {1}, {1, 3, 2}, kFloats | kFloat8s, make<Dropout>, kRandom},
};

}  // namespace

OpRows random_ops() { return kRows; }

}  // namespace onnxlet

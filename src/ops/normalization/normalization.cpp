// The normalizations that work by channel or along given axes.
#include <algorithm>

#include "kernels/elementwise/convert.h"
#include "ops/elementwise/elementwise.h"
#include "ops/normalization/moments.h"
#include "ops/op.h"
#include "ops/reduction/reducer.h"

namespace onnxlet {
namespace {

using enum BinaryKind;
using Function = UnaryFunction::Kind;

// scale / sqrt(variance + epsilon)
Tensor factor_of(const RunCall& call, const Tensor& scale, const Tensor& variance, float epsilon) {
  return combined(call, Mul, mapped(call, {Function::InverseRoot, epsilon}, variance), scale);
}

class BatchNormalization final : public Op {
 public:
  explicit BatchNormalization(NodeReader& node)
      : epsilon_(node.real("epsilon", 1e-5F)),
        momentum_(node.real("momentum", 0.9F)),
        is_spatial_(node.opset() >= 9 || node.flag("spatial", true)) {
    // Before opset 14 it is the outputs that ask for training.
    for (size_t i = 1; i < node.output_count(); ++i) is_training_ |= node.has_output(i);
    if (node.opset() >= 14 || node.opset() < 7) {
      const bool may_train = node.opset() < 7 ? !node.flag("is_test") : node.flag("training_mode");
      require(may_train || !is_training_, "outside training there is only one output");
      is_training_ |= node.opset() >= 14 && may_train;
    }
  }

  void reshape(ReshapeCall& call) override {
    const Shape& x = call.shape(0);
    if (x.empty()) call.require_rank(0, 1);
    // Before opset 7 the operands are by channel whatever `spatial` says, and exporters kept to
    // that.
    const bool is_by_channel = is_spatial_ || call.shape(1).size() == 1;
    const Shape wanted = x.size() == 1 ? Shape{1} : x.slice(1, is_by_channel ? 2 : kMaxRank);
    for (size_t i = 1; i < 5; ++i) {
      call.require_type(i, kFloats);
      call.require_shape(i, wanted);
    }
    axes_ = axis_range(0, x.size()) & ~axis_range(1, 1 + wanted.size());
    call.declare(0, call.type(0), x);
    if (x.size() > 1) call.allow_in_place(0);
    for (size_t i = 1; i < call.output_count() && is_training_; ++i)
      call.declare(i, call.type(3), wanted);
  }

  void run(RunCall& call) override {
    const DType type = working_type(call.type(0));
    const Tensor x = call.converted(call.input(0), type);
    Tensor y = type == call.type(0) ? call.output() : x;
    if (is_training_) {
      const Moments batch(call, x, axes_, epsilon_, y);
      scale_and_shift(call, y, factor_of(call, operand(call, 1), batch.variance, epsilon_),
                      operand(call, 2), y);
      for (size_t i = 1; i < call.output_count(); ++i) {
        write_statistic(call, i, i % 2 == 1 ? batch.mean : batch.variance);
      }
    } else {
      const Tensor factor = factor_of(call, operand(call, 1), operand(call, 4), epsilon_);
      Tensor offset = combined(call, Mul, factor, operand(call, 3));
      combine(call, Sub, operand(call, 2), offset, offset);
      scale_and_shift(call, x, factor, offset, y);
    }
    if (type != call.type(0)) convert(type, y.raw(), call.type(0), call.output().raw(), y.size());
  }

 private:
  // An input in the working type, and in the shape that broadcasts with input 0.
  Tensor operand(const RunCall& call, size_t index) const {
    return call.converted(call.input(index), working_type(call.type(0)))
        .reshaped(reduced_shape(call.shape(0), axes_));
  }

  // Outputs 1 and 2 are the running mean and variance, 3 and 4 those of the batch.
  void write_statistic(RunCall& call, size_t index, const Tensor& batch) const {
    Tensor& output = call.output(index);
    for (size_t i = 0; i < batch.size(); ++i) {
      double value = load_double(batch.type(), batch.raw(), i);
      if (index < 3) {
        const Tensor& running = call.input(index + 2);
        value =
            load_double(running.type(), running.raw(), i) * momentum_ + value * (1.0 - momentum_);
      }
      store_double(output.type(), output.raw(), i, value);
    }
  }

  float epsilon_;
  float momentum_;
  bool is_spatial_;
  bool is_training_ = false;
  AxisSet axes_ = 0;
};

// InstanceNormalization is the case of one channel in each group.
class GroupNormalization final : public Op {
 public:
  GroupNormalization(NodeReader& node, bool has_groups)
      : epsilon_(node.real("epsilon", 1e-5F)),
        is_channels_last_(node.flag("$channels_last")),
        scales_by_group_(has_groups && node.opset() < 21) {
    if (!has_groups) return;
    groups_ = node.integer("num_groups");
    require(groups_ > 0, "num_groups is {}, but must be positive", groups_);
    is_wide_ = !scales_by_group_ && node.type("stash_type", DType::Float32) == DType::Float64;
  }

  void reshape(ReshapeCall& call) override {
    const Shape& x = call.shape(0);
    if (x.size() < 2) call.require_rank(0, 2);
    const int64_t channels = is_channels_last_ ? x.back() : x[1];
    const int64_t groups = groups_ > 0 ? groups_ : std::max<int64_t>(channels, 1);
    require(channels % groups == 0, "{} channels do not make {} groups", channels, groups);
    call.require_same_type(0, 1);
    call.require_shape(1, {scales_by_group_ ? groups : channels});
    call.require_shape(2, call.shape(1));
    const auto places =
        static_cast<int64_t>(is_channels_last_ ? x.count(1, x.size() - 1) : x.count(2));
    grouped_ = {x[0], groups, channels / groups};
    grouped_.insert(is_channels_last_ ? 1 : 3, places);
    operand_ = {groups, scales_by_group_ ? 1 : channels / groups};
    if (!is_channels_last_) operand_.push_back(1);
    call.declare(0, call.type(0), x);
    call.allow_in_place(0);
  }

  void run(RunCall& call) override {
    const DType type = is_wide_ ? DType::Float64 : call.type(0);
    const Tensor x = call.converted(call.input(0), type).reshaped(grouped_);
    Tensor y = type == call.type(0) ? call.output().reshaped(grouped_) : x;
    const Moments group(call, x, is_channels_last_ ? 0b1010 : 0b1100, epsilon_, y);
    const Tensor factor =
        factor_of(call, call.input(1).reshaped(operand_), group.variance, epsilon_);
    scale_and_shift(call, y, factor, call.converted(call.input(2), type).reshaped(operand_), y);
    if (type != call.type(0)) convert(type, y.raw(), call.type(0), call.output().raw(), y.size());
  }

 private:
  float epsilon_;
  bool is_channels_last_;
  bool scales_by_group_;
  bool is_wide_ = false;  // computes in float64
  int64_t groups_ = 0;
  Shape grouped_;  // [N, groups, channels of a group, places], or with the places second
  Shape operand_;  // of scale and bias, to broadcast with that
};

class MeanVarianceNormalization final : public Op {
 public:
  explicit MeanVarianceNormalization(NodeReader& node)
      : listed_(node.has("axes") ? Shape(node.integers("axes")) : Shape{0, 2, 3}) {}

  void reshape(ReshapeCall& call) override {
    const size_t rank = call.shape(0).size();
    axes_ = listed_.empty() ? axis_range(0, rank) : axis_set(listed_, rank);
    call.declare(0, call.type(0), call.shape(0));
  }

  void run(RunCall& call) override {
    Tensor& y = call.output();
    Tensor deviation = Moments(call, call.input(0), axes_, 0, y).variance;
    map(call, {Function::Sqrt}, deviation, deviation);
    combine(call, Add, deviation, Tensor::scalar(1e-9F), deviation);
    combine(call, Div, y, deviation, y);
  }

 private:
  Shape listed_;
  AxisSet axes_ = 0;
};

class LpNormalization final : public Op {
 public:
  explicit LpNormalization(NodeReader& node)
      : axis_(node.integer("axis", -1)), p_(node.integer("p", 2)) {
    require(p_ == 1 || p_ == 2, "p is {}, but must be 1 or 2", p_);
  }

  void reshape(ReshapeCall& call) override {
    axes_ = axis_set({&axis_, 1}, call.shape(0).size());
    call.declare(0, call.type(0), call.shape(0));
  }

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    Tensor norm = reduced(call, p_ == 1 ? Reduction::SumAbs : Reduction::SumSquare, x, axes_);
    if (p_ == 2) map(call, {Function::Sqrt}, norm, norm);
    map(call, {Function::OneIfZero}, norm, norm);
    combine(call, Div, x, norm, call.output());
  }

 private:
  int64_t axis_;
  int64_t p_;
  AxisSet axes_ = 0;
};

class LocalResponseNormalization final : public Op {
 public:
  explicit LocalResponseNormalization(NodeReader& node)
      : size_(node.integer("size")),
        alpha_(node.real("alpha", 1e-4F)),
        beta_(node.real("beta", 0.75F)),
        bias_(node.real("bias", 1)),
        is_channels_last_(node.flag("$channels_last")) {
    require(size_ > 0, "size is {}, but must be positive", size_);
  }

  void reshape(ReshapeCall& call) override {
    if (call.shape(0).size() < 2) call.require_rank(0, 2);
    call.declare(0, call.type(0), call.shape(0));
  }

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    Tensor& y = call.output();
    const auto scalar = [&](double value) { return filled_scalar(call, x.type(), value); };
    Tensor base = window_sums(call, mapped(call, {Function::Square}, x));
    scale_and_shift(call, base, scalar(alpha_ / static_cast<double>(size_)), scalar(bias_), base);
    if (beta_ == 0.75F) {
      // Nearly every model has this exponent, and two roots are far cheaper than a power.
      map(call, {Function::Sqrt}, base, base);
      map(call, {Function::Sqrt}, base, y);
      combine(call, Mul, base, y, y);
    } else {
      combine(call, Pow, base, scalar(beta_), y);
    }
    combine(call, Div, x, y, y);
  }

 private:
  // Adds to each element those of the neighbouring channels.
  Tensor window_sums(const RunCall& call, const Tensor& x) const {
    const size_t axis = is_channels_last_ ? x.rank() - 1 : 1;
    const auto [outer, channels, inner] = split_at(x.shape(), axis, axis + 1);
    const size_t channel_bytes = inner * size_of(x.type());
    const BinaryLoop add = binary_loop(Add, x.type());
    Tensor sums = mapped(call, {}, x);
    for (size_t i = 0; i < outer; ++i) {
      const std::byte* terms = x.raw() + i * channels * channel_bytes;
      std::byte* total = sums.raw() + i * channels * channel_bytes;
      for (size_t distance = 1; distance < channels && distance <= size_ / 2; ++distance) {
        const size_t shift = distance * channel_bytes;
        const size_t count = (channels - distance) * inner;
        add(total, terms + shift, total, count);
        // A window of even size reaches one channel less far back.
        if (2 * distance < size_) add(total + shift, terms, total + shift, count);
      }
    }
    return sums;
  }

  int64_t size_;
  float alpha_;
  float beta_;
  float bias_;
  bool is_channels_last_;
};

constexpr OpRow kRows[] = {
    {"BatchNormalization", {1, 13}, {5, 5, 5}, kFloats, make<BatchNormalization>},
    {"BatchNormalization", {14}, {5, 5, 3}, kFloats, make<BatchNormalization>},
    {"GroupNormalization", {18}, {3, 3}, kFloats, make<GroupNormalization, true>, kHalfAsFloat},
    {"InstanceNormalization", {1}, {3, 3}, kFloats, make<GroupNormalization, false>, kHalfAsFloat},
    {"LRN", {1}, {1, 1}, kFloats, make<LocalResponseNormalization>, kHalfAsFloat},
    {"LpNormalization", {1}, {1, 1}, kFloats, make<LpNormalization>},
    {"MeanVarianceNormalization",
     {9},
     {1, 1},
     kFloats,
     make<MeanVarianceNormalization>,
     kHalfAsFloat},
};

}  // namespace

OpRows normalization_ops() { return kRows; }

}  // namespace onnxlet

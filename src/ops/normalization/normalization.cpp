// The normalizations that work by channel or along given axes, on the CPU.
#include "kernels/elementwise/convert.h"
#include "ops/elementwise/elementwise.h"
#include "ops/normalization/moments.h"
#include "ops/normalization/normalization_description.h"
#include "ops/reduction/reducer.h"

namespace onnxlet {
namespace {

using enum BinaryKind;
using Function = UnaryFunction::Kind;

// scale / sqrt(variance + epsilon)
Tensor factor_of(const RunCall& call, const Tensor& scale, const Tensor& variance, float epsilon) {
  return combined(call, Mul, mapped(call, {Function::InverseRoot, epsilon}, variance), scale);
}

class BatchNormalization final : public BatchNormalizationDescription {
 public:
  explicit BatchNormalization(NodeReader& node) : BatchNormalizationDescription(node) {}

  void reshape(ReshapeCall& call) override {
    BatchNormalizationDescription::reshape(call);
    if (call.shape(0).size() > 1) call.allow_in_place(0);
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
};

class GroupNormalization final : public GroupNormalizationDescription {
 public:
  GroupNormalization(NodeReader& node, bool has_groups)
      : GroupNormalizationDescription(node, has_groups) {}

  void reshape(ReshapeCall& call) override {
    GroupNormalizationDescription::reshape(call);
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
};

class MeanVarianceNormalization final : public MeanVarianceNormalizationDescription {
 public:
  explicit MeanVarianceNormalization(NodeReader& node)
      : MeanVarianceNormalizationDescription(node) {}

  void run(RunCall& call) override {
    Tensor& y = call.output();
    Tensor deviation = Moments(call, call.input(0), axes_, 0, y).variance;
    map(call, {Function::Sqrt}, deviation, deviation);
    combine(call, Add, deviation, Tensor::scalar(kMargin), deviation);
    combine(call, Div, y, deviation, y);
  }
};

class LpNormalization final : public LpNormalizationDescription {
 public:
  explicit LpNormalization(NodeReader& node) : LpNormalizationDescription(node) {}

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    Tensor norm = reduced(call, p_ == 1 ? Reduction::SumAbs : Reduction::SumSquare, x, axes_);
    if (p_ == 2) map(call, {Function::Sqrt}, norm, norm);
    map(call, {Function::OneIfZero}, norm, norm);
    combine(call, Div, x, norm, call.output());
  }
};

class LocalResponseNormalization final : public LocalResponseNormalizationDescription {
 public:
  explicit LocalResponseNormalization(NodeReader& node)
      : LocalResponseNormalizationDescription(node) {}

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
};

constexpr Traits kTraits = kKeepsShape | kWidens;

constexpr OpRow kRows[] = {
    {"BatchNormalization",
     {1, 13},
     {5, 5, 5},
     kFloats,
     make<BatchNormalization>,
     kTraits | kLinearTime | kMixesFloats},
    {"BatchNormalization",
     {14},
     {5, 5, 3},
     kFloats,
     make<BatchNormalization>,
     kTraits | kLinearTime | kMixesFloats},
    {"GroupNormalization",
     {18},
     {3, 3},
     kFloats,
     make<GroupNormalization, true>,
     kHalfAsFloat | kTraits | kEitherLayout},
    {"InstanceNormalization",
     {1},
     {3, 3},
     kFloats,
     make<GroupNormalization, false>,
     kHalfAsFloat | kTraits | kEitherLayout},
    {"LRN",
     {1},
     {1, 1},
     kFloats,
     make<LocalResponseNormalization>,
     kHalfAsFloat | kTraits | kEitherLayout},
    {"LpNormalization", {1}, {1, 1}, kFloats, make<LpNormalization>, kTraits},
    {"MeanVarianceNormalization",
     {9},
     {1, 1},
     kFloats,
     make<MeanVarianceNormalization>,
     kHalfAsFloat | kTraits},
};

}  // namespace

OpRows normalization_ops() { return kRows; }

}  // namespace onnxlet

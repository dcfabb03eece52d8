// The normalizations.
#include <optional>

#include "gpu/kernel.h"
#include "gpu/ops/copy.h"
#include "gpu/ops/deferred_product.h"
#include "gpu/ops/formula.h"
#include "gpu/ops/teams.h"
#include "ops/normalization/layer_normalization_description.h"
#include "ops/normalization/normalization_description.h"

namespace onnxlet::gpu {
namespace {

constexpr char kIsWide[] = "it computes in float64";

// y = (x - mean) / (sqrt(variance + epsilon) + margin) * scale + bias, or x over its norm.
struct Normalizer {
  void encode(EncodeCall& call, const Sets& sets) const {
    const bool has_wide_operands = operand_run == 1 && scale && scale->size() % 4 == 0;
    const bool is_wide = sets.run % 4 == 0 && (!scale || has_wide_operands || operand_run % 4 == 0);
    const bool takes_four = is_wide && has_wide_operands;
    const auto prepare = [&](Dispatch& dispatch) {
      dispatch.define("CENTERED", is_centered).set("power", norm);
    };
    const auto bind_results = [&](Dispatch& dispatch) {
      dispatch.write("y", call.output(), four_if(is_wide))
          .define("BY_NORM", norm > 0)
          .set("epsilon", epsilon)
          .set("margin", margin);
      if (scale) {
        dispatch.read("scale", *scale, four_if(takes_four))
            .define("SCALE", takes_four ? "scale4" : "scale")
            .define("BIAS", takes_four ? "bias4" : "bias")
            .set("operand_run", operand_run)
            .set("operand_count", scale->size());
      }
      if (bias) dispatch.read("bias", *bias, four_if(takes_four));
      for (size_t i = 1; i < call.output_count(); ++i) {
        dispatch.write(i == 1 && is_centered ? "mean" : "inverse_deviation", call.output(i));
      }
    };
    dispatch_teams(call, sets, {"normalize", four_if(is_wide), true}, prepare, bind_results);
  }

  bool is_centered = true;
  int64_t norm = 0;  // its p
  float epsilon = 0;
  float margin = 0;
  // Both have one size. Each element serves `operand_run` of x in a row, and they repeat.
  std::optional<DeviceTensor> scale{};
  std::optional<DeviceTensor> bias{};
  size_t operand_run = 1;
};

struct RowNorm final : DeferredNorm {
  void encode(Pool& pool, size_t node) const override {
    Value values[] = {to_value(x), to_value(y)};
    Value* const pointers[] = {values, values + 1};
    EncodeCall call({pointers, 1}, {}, {pointers + 1, 1}, pool, node);
    const Normalizer how{.is_centered = false, .epsilon = epsilon, .scale = scale};
    how.encode(call, {x.shape, AxisSet{1} << (x.shape.size() - 1)});
  }

  DeviceTensor y;
};

class LayerNormalization final : public Described<LayerNormalizationDescription> {
 public:
  LayerNormalization(NodeReader& node, bool is_centered)
      : Described(node, is_centered), may_defer_(!is_centered && may_defer_norm(node.node())) {
    if (stash_type_ == DType::Float64) decline(kIsWide);
  }

  void encode(EncodeCall& call) override {
    if (may_defer_ && has_row_operands_ && !call.has(2) && call.type(0) == DType::Float32 &&
        std::cmp_equal(length_, call.shape(0).back())) {
      const auto norm = std::make_shared<RowNorm>();
      norm->x = call.input(0);
      norm->scale = call.input(1);
      norm->epsilon = epsilon_;
      norm->y = call.output();
      defer(call, norm);
      return;
    }
    const Sets rows(call.shape(0), axes_);
    Normalizer how{.is_centered = is_centered_, .epsilon = epsilon_, .scale = operand(call, 1)};
    if (call.has(2)) how.bias = operand(call, 2);
    how.encode(call, rows);
  }

 private:
  DeviceTensor operand(EncodeCall& call, size_t index) const {
    DeviceTensor given = call.input(index);
    if (has_row_operands_) return given;
    const Shape& shape = call.shape(0);
    DeviceTensor whole = call.temporary(given.type, shape);
    copy_box(call, shape, {given, broadcast_strides(given.shape, shape)}, {whole, shape.strides()});
    return whole;
  }

  bool may_defer_;
};

class GroupNormalization final : public Described<GroupNormalizationDescription> {
 public:
  GroupNormalization(NodeReader& node, bool has_groups) : Described(node, has_groups) {
    if (is_wide_) decline(kIsWide);
  }

  void encode(EncodeCall& call) override {
    const size_t channel_axis = is_channels_last_ ? 3 : 2;
    const Normalizer how{.epsilon = epsilon_,
                         .scale = call.input(1),
                         .bias = call.input(2),
                         .operand_run = grouped_.count(channel_axis + (scales_by_group_ ? 0 : 1))};
    how.encode(call, {grouped_, is_channels_last_ ? 0b1010U : 0b1100U});
  }
};

class MeanVarianceNormalization final : public Described<MeanVarianceNormalizationDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    Normalizer{.margin = kMargin}.encode(call, {call.shape(0), axes_});
  }
};

class LpNormalization final : public Described<LpNormalizationDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    Normalizer{.is_centered = false, .norm = p_}.encode(call, {call.shape(0), axes_});
  }
};

class BatchNormalization final : public Described<BatchNormalizationDescription> {
 public:
  explicit BatchNormalization(NodeReader& node) : Described(node) {
    if (is_training_) decline("its shader does not train");
  }

  void encode(EncodeCall& call) override {
    Formula formula(call, call.shape(0));
    const auto operand = [&](size_t index) {
      return formula.operand(call.input(index).reshaped(reduced_shape(call.shape(0), axes_)));
    };
    using enum BinaryKind;
    const std::string x = formula.input(0);
    const std::string centered = formula.apply(Sub, x, operand(3));
    const std::string root =
        formula.apply(UnaryFunction{UnaryFunction::Kind::Sqrt},
                      formula.apply(Add, operand(4), formula.number(epsilon_)));
    const std::string scaled = formula.apply(Mul, centered, formula.apply(Div, operand(1), root));
    formula.store(formula.apply(Add, scaled, operand(2)), call.output());
  }
};

class LocalResponseNormalization final : public Described<LocalResponseNormalizationDescription> {
 public:
  explicit LocalResponseNormalization(NodeReader& node) : Described(node) {
    constexpr int64_t kLargestSize = 4096;
    if (size_ > kLargestSize) decline("its window is too large");
    // WGSL's power needs a positive base.
    if (!(bias_ > 0 && alpha_ >= 0 && beta_ > 0)) decline("its shader takes positive settings");
  }

  void encode(EncodeCall& call) override {
    const Shape& x = call.shape(0);
    const size_t axis = is_channels_last_ ? x.size() - 1 : 1;
    Dispatch(call, "local_response")
        .read("x", call.input(0))
        .write("y", call.output())
        .set("channels", x[axis])
        .set("inner", x.count(axis + 1))
        .set("before", (size_ - 1) / 2)
        .set("after", size_ / 2)
        .set("alpha", alpha_ / static_cast<float>(size_))
        .set("beta", beta_)
        .set("bias", bias_)
        .each(x.count());
  }
};

constexpr KernelRow kRows[] = {
    {"BatchNormalization", kReals, make_kernel<BatchNormalization>},
    {"GroupNormalization", kReals, make_kernel<GroupNormalization, true>, 0, Weight::Light,
     Halves::Output},
    {"InstanceNormalization", kReals, make_kernel<GroupNormalization, false>, 0, Weight::Light,
     Halves::Output},
    {"LRN", kReals, make_kernel<LocalResponseNormalization>},
    {"LayerNormalization", kReals, make_kernel<LayerNormalization, true>, 0, Weight::Light,
     Halves::Output},
    {"LpNormalization", kReals, make_kernel<LpNormalization>},
    {"MeanVarianceNormalization", kReals, make_kernel<MeanVarianceNormalization>},
    {"RMSNormalization", kReals, make_kernel<LayerNormalization, false>, 0, Weight::Light,
     Halves::Output},
    {"SimplifiedLayerNormalization", kReals, make_kernel<LayerNormalization, false>, 0,
     Weight::Light, Halves::Output},
};

}  // namespace

KernelRows normalization_kernels() { return kRows; }

}  // namespace onnxlet::gpu

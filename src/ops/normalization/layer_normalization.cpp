// LayerNormalization and RMSNormalization, which work on the last axes.
#include "kernels/elementwise/convert.h"
#include "kernels/reduction/normalize.h"
#include "ops/elementwise/elementwise.h"
#include "ops/normalization/moments.h"
#include "ops/op.h"
#include "ops/reduction/reducer.h"

namespace onnxlet {
namespace {

// The outputs are Y, the mean if it is taken out, and the inverse of the standard deviation.
class LayerNormalization final : public Op {
 public:
  LayerNormalization(NodeReader& node, bool is_centered)
      : is_centered_(is_centered),
        axis_(node.integer("axis", -1)),
        epsilon_(node.real("epsilon", 1e-5F)),
        stash_type_(node.type("stash_type", DType::Float32)) {
    require(is_in(stash_type_, kFloats), "stash_type may not be {}", stash_type_);
    // onnxruntime's own forms of these take any further attribute.
    if (node.node().is("SimplifiedLayerNormalization") || node.opset() < 17) {
      for (const Attribute& attribute : node.node().attributes) node.ignore(attribute.name.c_str());
    }
  }

  void reshape(ReshapeCall& call) override {
    const Shape& x = call.shape(0);
    const size_t axis = resolve_axis(axis_, x.size());
    call.require_type(1, kFloats);
    if (is_centered_) call.require_same_type(0, 1);
    axes_ = axis_range(axis, x.size());
    length_ = x.count(axis);
    has_row_operands_ = length_ > 0;
    for (size_t i = 1; i < call.input_count(); ++i) {
      if (!call.has(i)) continue;
      const Shape& shape = call.shape(i);
      broadcast_strides(shape, x);
      const size_t leading = shape.size() - std::min(shape.size(), x.size() - axis);
      has_row_operands_ &= shape.count() == length_ && shape.count(leading) == length_;
    }
    call.declare(0, call.type(1), x);
    call.declare(1, stash_type_, reduced_shape(x, axes_));
    call.declare(2, stash_type_, reduced_shape(x, axes_));
    if (has_row_operands_ && call.type(0) == DType::Float32) call.allow_in_place(0);
  }

  void run(RunCall& call) override {
    const DType type = stash_type_ == DType::Float64 ? stash_type_ : working_type(call.type(0));
    const Tensor x = call.converted(call.input(0), type);
    Tensor y = call.type(1) == type ? call.output() : call.temporary(type, x.shape());
    if (has_row_operands_ && type == DType::Float32) {
      run_by_rows(call, x, y);
    } else {
      run_in_steps(call, x, y);
    }
    if (call.type(1) != type) write_output(call, 0, y);
  }

 private:
  static void write_output(RunCall& call, size_t index, const Tensor& value) {
    if (index >= call.output_count()) return;
    Tensor& output = call.output(index);
    convert(value.type(), value.raw(), output.type(), output.raw(), value.size());
  }

  void run_by_rows(RunCall& call, const Tensor& input, Tensor& output) const {
    const Tensor scale = call.converted(call.input(1), DType::Float32);
    const Tensor bias = call.has(2) ? call.converted(call.input(2), DType::Float32) : Tensor();
    const RowNormalization how{scale.data<float>(), bias.buffer().data<float>(), epsilon_,
                               is_centered_};
    const auto* x = input.data<float>();
    auto* y = output.data<float>();
    call.workspace().parallel_ranges(
        input.size() / length_, kElementsPerTask / length_, [&](size_t begin, size_t end, size_t) {
          for (size_t row = begin; row < end; ++row) {
            const RowStatistics found =
                normalize_row(how, x + row * length_, y + row * length_, length_);
            for (size_t i = 1; i < call.output_count(); ++i) {
              const float value = i == 1 && is_centered_ ? found.mean : found.inverse_deviation;
              store_double(stash_type_, call.output(i).raw(), row, value);
            }
          }
        });
  }

  void run_in_steps(RunCall& call, const Tensor& x, Tensor& y) const {
    Tensor factor;
    if (is_centered_) {
      const Moments row(call, x, axes_, epsilon_, y);
      write_output(call, 1, row.mean);
      factor = row.variance;
    } else {
      factor = averaged(call, Reduction::SumSquare, x, axes_);
    }
    map(call, {UnaryFunction::Kind::InverseRoot, epsilon_}, factor, factor);
    write_output(call, is_centered_ ? 2 : 1, factor);
    combine(call, BinaryKind::Mul, is_centered_ ? y : x, factor, y);
    combine(call, BinaryKind::Mul, y, call.input(1), y);
    if (call.has(2)) combine(call, BinaryKind::Add, y, call.input(2), y);
  }

  bool is_centered_;
  int64_t axis_;
  float epsilon_;
  DType stash_type_;
  AxisSet axes_ = 0;
  size_t length_ = 0;
  bool has_row_operands_ = false;  // scale and bias have one element for each of a row's
};

constexpr OpRow kRows[] = {
    // onnxruntime has it at every opset, and its optimizer writes it into older models.
    {"LayerNormalization", {1}, {2, 3, 3}, kFloats, make<LayerNormalization, true>},
    {"RMSNormalization", {23}, {2, 2}, kFloats, make<LayerNormalization, false>},
    {"SimplifiedLayerNormalization", {1}, {2, 2, 2}, kFloats, make<LayerNormalization, false>},
};

}  // namespace

OpRows layer_normalization_ops() { return kRows; }

}  // namespace onnxlet

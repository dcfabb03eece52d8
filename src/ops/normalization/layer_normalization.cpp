// LayerNormalization and RMSNormalization on the CPU.
#include "kernels/elementwise/convert.h"
#include "kernels/reduction/normalize.h"
#include "ops/elementwise/elementwise.h"
#include "ops/normalization/layer_normalization_description.h"
#include "ops/normalization/moments.h"
#include "ops/reduction/reducer.h"

namespace onnxlet {
namespace {

class LayerNormalization final : public LayerNormalizationDescription {
 public:
  LayerNormalization(NodeReader& node, bool is_centered)
      : LayerNormalizationDescription(node, is_centered) {}

  void reshape(ReshapeCall& call) override {
    LayerNormalizationDescription::reshape(call);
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
};

constexpr OpRow kRows[] = {
    // onnxruntime has it at every opset, and its optimizer writes it into older models.
    {"LayerNormalization",
     {1},
     {2, 3, 3},
     kFloats,
     make<LayerNormalization, true>,
     kLinearTime | kWidens},
    {"RMSNormalization",
     {23},
     {2, 2},
     kFloats,
     make<LayerNormalization, false>,
     kLinearTime | kWidens},
    {"SimplifiedLayerNormalization",
     {1},
     {2, 2, 2},
     kFloats,
     make<LayerNormalization, false>,
     kLinearTime | kWidens},
};

}  // namespace

OpRows layer_normalization_ops() { return kRows; }

}  // namespace onnxlet

// Resize, and Upsample, which it replaced, on the CPU.
#include "kernels/movement/gather.h"
#include "kernels/movement/strided_copy.h"
#include "ops/image/resize_description.h"
#include "ops/image/tap_table.h"
#include "ops/movement/picker.h"

namespace onnxlet {
namespace {

class Resize final : public ResizeDescription {
 public:
  explicit Resize(NodeReader& node) : ResizeDescription(node) {}

  void reshape(ReshapeCall& call) override {
    ResizeDescription::reshape(call);
    picker_.forget();
    filters_.clear();
  }

  void run(RunCall& call) override {
    Tensor& output = call.output();
    const uint64_t filler[2] = {filler_bits(output.type())};
    if (mode_ == Mode::Nearest) {
      static_assert(kOutside == kPickFiller);
      picker_.gather(
          call, [this](size_t axis, int32_t place) { return pick(axis, place); }, filler);
      return;
    }
    interpolate(call);
    if (coordinates_ == Coordinates::TfCropAndResize) extrapolate(output, filler);
  }

 private:
  TapTable make_filter(const Axis& axis, DType type) const {
    const auto inputs = static_cast<size_t>(axis.input);
    if (!axis.changes()) return TapTable(inputs);
    TapTable table(type, inputs, static_cast<size_t>(axis.output), tap_count(axis));
    for (size_t output = 0; output < table.filter().outputs; ++output) {
      visit_taps(axis, output, [&](size_t tap, size_t place, double weight) {
        table.set(output, tap, place, weight);
      });
    }
    return table;
  }

  // One axis after the other, from the last. The kernel takes two neighbours in one pass.
  void interpolate(RunCall& call) {
    Tensor& output = call.output();
    const DType type = interpolation_type(output.type());
    while (filters_.size() < output.rank()) {
      filters_.push_back(make_filter(axes_[filters_.size()], type));
    }
    Tensor values = call.converted(call.input(0), type);
    size_t first_changed = 0;
    while (!axes_[first_changed].changes()) ++first_changed;
    for (size_t end = output.rank(); end > first_changed;) {
      const size_t last = --end;
      if (!axes_[last].changes()) continue;
      const bool takes_two = type == DType::Float32 && end > first_changed;
      if (takes_two) --end;
      Shape shape = values.shape();
      shape[last] = output.shape()[last];
      shape[end] = output.shape()[end];
      const bool is_final = end == first_changed && type == output.type();
      Tensor next = is_final ? output : call.temporary(type, shape);
      const size_t outer = shape.count(0, end);
      const size_t inner = shape.count(last + 1);
      if (takes_two) {
        resample(outer, filters_[end].filter(), filters_[last].filter(), inner,
                 values.data<float>(), next.data<float>(), call.workspace());
      } else {
        filters_[last].apply(outer, inner, values.raw(), next.raw(), call.workspace());
      }
      values = next;
    }
    if (type != output.type()) store_interpolated(values, output);
  }

  void extrapolate(Tensor& output, const void* filler) const {
    const size_t size = size_of(output.type());
    for (size_t i = 0; i < output.rank(); ++i) {
      const size_t length = output.dim(static_cast<int64_t>(i));
      const size_t inner = output.shape().count(i + 1);
      for (size_t place = 0; place < length; ++place) {
        if (!is_outside(axes_[i], coordinate(axes_[i], static_cast<double>(place)))) continue;
        for (size_t first = place * inner; first < output.size(); first += length * inner) {
          fill_elements(size, filler, output.raw() + first * size, inner);
        }
      }
    }
  }

  Picker picker_;
  std::vector<TapTable> filters_;  // made at the first run: a shape alone does not need them
};

constexpr TypeSet kTypes = kAnyType & ~kPacked;
constexpr Traits kTraits = kShapedByValues | kWidens | kMixesFloats;

constexpr OpRow kRows[] = {
    {"Resize", {10, 10}, {2, 2}, kTypes, make<Resize>, kTraits},
    {"Resize", {11}, {1, 4}, kTypes, make<Resize>, kTraits},
    {"Upsample", {1, 8}, {1, 1}, kTypes, make<Resize>, kTraits},
    {"Upsample", {9}, {2, 2}, kTypes, make<Resize>, kTraits},
};

}  // namespace

OpRows resize_ops() { return kRows; }

}  // namespace onnxlet

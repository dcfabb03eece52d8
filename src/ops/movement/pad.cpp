// Pad and CenterCropPad.
#include <algorithm>

#include "kernels/movement/gather.h"
#include "ops/movement/indices.h"
#include "ops/movement/pad_description.h"
#include "ops/movement/picker.h"

namespace onnxlet {
namespace {

class Padding : public PadDescription {
 protected:
  // `pads` has the beginnings of the axes, and then their ends.
  void declare(ReshapeCall& call, const Shape& axes, Ints pads) {
    Shape shape = kept_ = call.shape(0);
    before_ = Shape::filled(shape.size(), 0);
    bool changes = false;
    bool lacks_source = false;
    for (size_t i = 0; i < axes.size(); ++i) {
      const int64_t axis = axes[i];
      const int64_t before = before_[axis] = pads[i];
      const int64_t after = pads[axes.size() + i];
      shape[axis] = checked_add(checked_add(shape[axis], before), after);
      require(shape[axis] >= 0 && before >= -kMaxElements, "pads {} remove more than axis {} has",
              pads, axis);
      kept_[axis] = checked_add(kept_[axis] + cropped_first(before), cropped_first(after));
      changes |= before != 0 || after != 0;
      lacks_source |= kept_[axis] <= 0;
    }
    require(mode_ == Mode::Constant || !lacks_source || shape.count() == 0,
            "only mode constant can pad an empty axis");
    call.declare(0, call.type(0), shape);
    if (!changes) call.declare_view(shape);
    picker_.forget();
  }

  void gather(RunCall& call, const void* filler) {
    picker_.gather(call, [this](size_t axis, int32_t place) { return pick(axis, place); }, filler);
  }

 private:
  int32_t pick(size_t axis, int32_t place) const {
    const auto [skipped, length, start] = stretch(axis);
    int64_t index = place - start;
    if (index < 0 || index >= length) {
      if (mode_ == Mode::Constant) return kPickFiller;
      if (mode_ == Mode::Edge || length == 1) {
        index = index < 0 ? 0 : length - 1;
      } else {
        const int64_t period = mode_ == Mode::Wrap ? length : 2 * (length - 1);
        index = (index % period + period) % period;
        if (index >= length) index = period - index;
      }
    }
    return static_cast<int32_t>(index + skipped);
  }

  Picker picker_;
};

class Pad final : public Padding {
 public:
  explicit Pad(NodeReader& node) {
    // "wrap" came with opset 19, but PyTorch writes it at 18.
    mode_ = node.choice<Mode>("mode", "constant|reflect|edge|wrap");
    if (node.opset() >= 11) return;
    const Ints pads = node.integers(node.opset() == 1 ? "paddings" : "pads");
    pads_.assign(pads.data(), pads.data() + pads.size());
    value_ = node.real("value", 0);
  }

  void reshape(ReshapeCall& call) override {
    if (call.has(1)) pads_ = flat_input(call, 1);
    const size_t rank = call.shape(0).size();
    const Shape axes =
        call.has(3) ? resolve_axes(axis_list_input(call, 3), rank) : axes_or_first({}, rank, rank);
    require(pads_.size() == 2 * axes.size(), "pads is {}, but must have {} entries", pads_,
            2 * axes.size());
    if (is_given(call, 2)) {
      call.require_same_type(0, 2, 3);
      require(call.shape(2).count() == 1, "constant_value has shape {}, but must be a scalar",
              call.shape(2));
    }
    declare(call, axes, pads_);
  }

  void infer(InferCall& call) const override {
    Dims dims = call.dims(0);
    call.declare(0, call.type(0), dims ? padded(call, *dims) : dims);
  }

  void run(RunCall& call) override {
    if (call.has(1)) {
      gather(call, is_given(call, 2) ? call.input(2).raw() : nullptr);
      return;
    }
    uint64_t filler = 0;
    store_double(call.type(0), &filler, 0, value_);
    gather(call, &filler);
  }

 private:
  Shape padded(const InferCall& call, Shape dims) const {
    const Dims pads = pads_.size() <= kMaxRank ? call.numbers(1, Shape(pads_)) : Dims();
    const Dims named = call.numbers(3);
    const Shape axes = axes_or_first(named.value_or(Shape()), dims.size(), dims.size());
    if (!pads || !named || pads->size() != 2 * axes.size()) return unknown_dims(dims.size());
    for (size_t i = 0; i < axes.size(); ++i) {
      int64_t& dim = dims[axes[i]];
      const int64_t added = checked_add((*pads)[i], (*pads)[i + axes.size()]);
      if (added == 0) continue;
      dim = dim < 0 ? kUnknownDim : std::max(checked_add(dim, added), kUnknownDim);
    }
    return dims;
  }

  std::vector<int64_t> pads_;
};

class CenterCropPad final : public Padding {
 public:
  explicit CenterCropPad(NodeReader& node) : axes_(node.integers("axes")) {}

  void reshape(ReshapeCall& call) override {
    const Shape& input = call.shape(0);
    const Shape axes = axes_or_first(axes_, input.size(), input.size());
    const Shape wanted = axis_list_input(call, 1);
    require(wanted.size() == axes.size(), "shape is {}, but must have {} entries", wanted,
            axes.size());
    static_cast<void>(wanted.count());
    int64_t pads[2 * kMaxRank];
    for (size_t i = 0; i < axes.size(); ++i) {
      const int64_t growth = wanted[i] - input[axes[i]];
      pads[i] = growth / 2;
      pads[axes.size() + i] = growth - pads[i];
    }
    declare(call, axes, {pads, 2 * axes.size()});
  }

  void run(RunCall& call) override { gather(call, nullptr); }

 private:
  Shape axes_;
};

constexpr OpRow kRows[] = {
    {"CenterCropPad", {18}, {2, 2}, kAnyType, make<CenterCropPad>, kPackedAsBytes},
    {"Pad", {1, 10}, {1, 1}, kNumbers | kBool, make<Pad>, kMovesData | kShapedByValues},
    {"Pad", {11, 17}, {2, 3}, kAnyType, make<Pad>, kPackedAsBytes | kMovesData | kShapedByValues},
    {"Pad", {18}, {2, 4}, kAnyType, make<Pad>, kPackedAsBytes | kMovesData | kShapedByValues},
};

}  // namespace

OpRows pad_ops() { return kRows; }

}  // namespace onnxlet

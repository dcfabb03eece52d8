// What Resize and Upsample mean, whichever device runs them.
#pragma once

#include <cmath>
#include <vector>
#include "ops/op.h"

namespace onnxlet {

class ResizeDescription : public Op {
 public:
  void reshape(ReshapeCall& call) override;

  void infer(InferCall& call) const override;

 protected:
  enum class Mode : uint8_t { Nearest, Linear, Cubic };
  // The last is that of the opsets before 11: up where an axis shrinks, and otherwise down.
  enum class Nearest : uint8_t { RoundPreferFloor, RoundPreferCeil, Floor, Ceil, ByScale };
  enum class Policy : uint8_t { Stretch, NotLarger, NotSmaller };
  enum class Coordinates : uint8_t {
    HalfPixel,
    HalfPixelSymmetric,
    PytorchHalfPixel,
    AlignCorners,
    Asymmetric,
    TfHalfPixelForNn,
    TfCropAndResize,
  };

  struct Axis {
    double input = 1;
    double output = 1;
    // The scale is their quotient. Keeping them apart keeps a coordinate that falls on a tie exact.
    double numerator = 1;
    double denominator = 1;
    double roi_start = 0;
    double roi_end = 1;

    double scale() const { return numerator / denominator; }
    double unrounded_output() const { return input * numerator / denominator; }
    // Whether the scale may stand for a number that float32 cannot hold, such as 0.7 or a third.
    bool is_rounded() const { return numerator * 256 != std::floor(numerator * 256); }
    bool changes() const {
      return numerator != denominator || input != output || roi_start != 0 || roi_end != 1;
    }
  };

  using TapVisitor = FunctionRef<void(size_t tap, size_t place, double weight)>;

  // What `pick` gives for an output that takes the extrapolation value.
  static constexpr int32_t kOutside = -1;

  explicit ResizeDescription(NodeReader& node);

  // Where in the input an output lies.
  double coordinate(const Axis& axis, double x) const;

  bool is_outside(const Axis& axis, double x) const;

  // What an output that lies outside holds.
  uint64_t filler_bits(DType type) const;

  // For the nearest mode: the place in the input that an output copies.
  int32_t pick(size_t index, int32_t place) const;

  // For the other modes: how many places of the input make an output.
  double tap_count(const Axis& axis) const;

  // Gives those places and their weights, unless the output lies outside.
  void visit_taps(const Axis& axis, size_t output, TapVisitor visit) const;

  Mode mode_ = Mode::Nearest;
  Coordinates coordinates_ = Coordinates::Asymmetric;
  double extrapolation_ = 0;
  Axis axes_[kMaxRank];  // `reshape` sets them

 private:
  void read_old_form(NodeReader& node);

  void take_scales(const Shape& named);

  // PyTorch copies an axis that keeps its length in linear and antialiased interpolation, and never
  // in plain cubic interpolation. Otherwise onnxruntime decides, which copies if all axes do.
  void copy_axes_that_stay(std::span<Axis> axes) const;

  void take_sizes(const Shape& sizes, const Shape& named);

  void take_roi(const std::vector<double>& roi, const Shape& named);

  double unscaled(const Axis& axis, double x) const;

  double squeeze(const Axis& axis) const;

  bool is_upsample_;
  bool is_old_;
  Nearest nearest_ = Nearest::ByScale;
  Policy policy_ = Policy::Stretch;
  bool excludes_outside_ = false;
  bool antialiases_ = false;
  double cubic_a_ = 0;
  Shape named_axes_;
  std::vector<double> scales_;
};

}  // namespace onnxlet

// DFT, STFT, the windows and MelWeightMatrix.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "kernels/signal/fft.h"
#include "ops/movement/indices.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

int64_t integer_input(ReshapeCall& call, size_t index, const char* name, int64_t least) {
  call.require_type(index, kIndexTypes);
  const int64_t value = to_int(call.input(index));
  require(value >= least, "{} is {}, but must be at least {}", name, value, least);
  return value;
}

// Transforms each frame of a tensor whose last axis holds real numbers, or the parts of complex
// ones.
class Fourier : public Op {
 public:
  void run(RunCall& call) final {
    if (!fft_ || fft_->length() != length_) fft_ = std::make_unique<Fft>(length_);
    if (call.type(0) == DType::Float64) {
      transform_frames<double>(call);
    } else {
      transform_frames<float>(call);
    }
  }

 protected:
  Fourier(bool is_onesided, bool is_inverse) : is_onesided_(is_onesided), is_inverse_(is_inverse) {}

  bool gives_real() const { return is_onesided_ && is_inverse_; }

  // Returns the shape of the transform along an axis.
  Shape plan(Shape shape, size_t axis, int64_t length) {
    require(shape.back() == 1 || shape.back() == 2,
            "the input has shape {}, but its last dimension must be 1 or 2", shape);
    require(length > 0, "the transform has length {}, which must be positive", length);
    length_ = Shape{length}.count();
    samples_ = shape[axis];
    inner_ = shape.count(axis + 1, shape.size() - 1);
    input_parts_ = shape.back();
    shape[axis] = bins_ = is_onesided_ && !is_inverse_ ? length_ / 2 + 1 : length_;
    shape.back() = output_parts_ = gives_real() ? 1 : 2;
    return shape;
  }

  size_t frames_ = 1;  // of each signal
  size_t step_ = 0;
  bool has_window_ = false;

 private:
  template <class Real>
  void transform_frames(RunCall& call) const {
    constexpr size_t kLanes = Samples<Real>::kLanes;
    constexpr size_t kSamplesPerTask = 4096;
    const Real* x = call.input(0).data<Real>();
    const Real* window = has_window_ ? call.input(2).data<Real>() : nullptr;
    Real* y = call.output().data<Real>();
    Workspace& workspace = call.workspace();
    const Buffer rooms =
        workspace.borrow(uint64_t{sizeof(Samples<Real>)} * fft_->room() * workspace.threads());
    const size_t frames = call.output().size() / (bins_ * output_parts_);
    const size_t grain = (kSamplesPerTask / length_ + 1) * kLanes;
    workspace.parallel_ranges(frames, grain, [&](size_t begin, size_t end, size_t thread) {
      auto* room = rooms.data<Samples<Real>>() + thread * fft_->room();
      for (size_t first = begin; first < end; first += kLanes) {
        const size_t lanes = std::min(kLanes, end - first);
        std::memset(room, 0, length_ * sizeof *room);
        for (size_t lane = 0; lane < lanes; ++lane) read(x, window, first + lane, room, lane);
        const Samples<Real>* spectra = fft_->transform(room);
        for (size_t lane = 0; lane < lanes; ++lane) write(spectra, lane, y, first + lane);
      }
    });
  }

  // An inverse transform is the conjugate of the transform of the conjugates.
  template <class Real>
  void read(const Real* x, const Real* window, size_t frame, Samples<Real>* signals,
            size_t lane) const {
    const size_t outer = frame / inner_;
    const size_t start = outer / frames_ * samples_ + outer % frames_ * step_;
    x += (start * inner_ + frame % inner_) * input_parts_;
    const bool mirrors = gives_real();
    const size_t count = std::min(samples_, mirrors ? length_ / 2 + 1 : length_);
    for (size_t i = 0; i < count; ++i, x += inner_ * input_parts_) {
      const Real weight = window ? window[i] : 1;
      signals[i].real[lane] = x[0] * weight;
      if (input_parts_ == 2) signals[i].imaginary[lane] = is_inverse_ ? -x[1] : x[1] * weight;
      if (!mirrors || i == 0) continue;
      signals[length_ - i].real[lane] = x[0];
      signals[length_ - i].imaginary[lane] = -signals[i].imaginary[lane];
    }
  }

  template <class Real>
  void write(const Samples<Real>* spectra, size_t lane, Real* y, size_t frame) const {
    y += (frame / inner_ * bins_ * inner_ + frame % inner_) * output_parts_;
    const Real scale = is_inverse_ ? Real{1} / length_ : 1;
    for (size_t i = 0; i < bins_; ++i, y += inner_ * output_parts_) {
      y[0] = spectra[i].real[lane] * scale;
      if (output_parts_ == 1) continue;
      // These bins of a real signal are real. Rounding errors would decide the sign of their phase.
      const bool is_real = input_parts_ == 1 && (i == 0 || 2 * i == length_);
      y[1] = is_real ? 0 : spectra[i].imaginary[lane] * (is_inverse_ ? -scale : scale);
    }
  }

  bool is_onesided_;
  bool is_inverse_;
  size_t length_ = 0;
  size_t samples_ = 0;  // of each signal
  size_t bins_ = 0;
  size_t inner_ = 1;  // signals that lie interleaved
  size_t input_parts_ = 1;
  size_t output_parts_ = 2;
  std::unique_ptr<Fft> fft_;
};

class Dft final : public Fourier {
 public:
  explicit Dft(NodeReader& node)
      : Fourier(node.flag("onesided"), node.flag("inverse")),
        axis_(node.opset() < 20 ? node.integer("axis", 1) : -2) {}

  void reshape(ReshapeCall& call) override {
    const Shape& shape = call.shape(0);
    const size_t axis = resolve_axis(call.has(2) ? to_int(call.input(2)) : axis_, shape.size());
    require(axis + 1 < shape.size(), "the last axis holds the parts of a number, not a signal");
    int64_t length = gives_real() ? 2 * (shape[axis] - 1) : shape[axis];
    if (call.has(1)) length = integer_input(call, 1, "dft_length", 1);
    call.declare(0, call.type(0), plan(shape, axis, length));
  }

 private:
  int64_t axis_;
};

class Stft final : public Fourier {
 public:
  explicit Stft(NodeReader& node) : Fourier(node.flag("onesided", true), false) {
    has_window_ = node.has_input(2);
  }

  void reshape(ReshapeCall& call) override {
    Shape shape = call.shape(0);
    // PyTorch's exporter leaves out the last axis of a real signal.
    if (shape.size() == 2) {
      shape.push_back(1);
    } else {
      call.require_rank(0, 3);
    }
    int64_t length = has_window_ ? call.shape(2).count() : shape[1];
    if (call.has(3)) length = integer_input(call, 3, "frame_length", 1);
    if (has_window_) call.require_shape(2, {length});
    call.require_same_type(0, 2, 3);
    require(length <= shape[1], "a frame of {} is longer than the signal of {}", length, shape[1]);
    const int64_t step = integer_input(call, 1, "frame_step", 1);
    frames_ = (shape[1] - length) / step + 1;
    step_ = std::min(step, shape[1]);
    shape = plan(shape, 1, length);
    shape.insert(1, frames_);
    call.declare(0, call.type(0), shape);
  }
};

DType read_output_type(NodeReader& node) {
  const DType type = node.type("output_datatype", DType::Float32);
  require(is_in(type, kNumbers), "the output may not have type {}", type);
  return type;
}

// The weights of the cosines of 0, 1 and 2 times the angle.
using Cosines = double[3];
constexpr Cosines kHann = {0.5, -0.5, 0};
constexpr Cosines kHamming = {25.0 / 46, -21.0 / 46, 0};
constexpr Cosines kBlackman = {0.42, -0.5, 0.08};

class CosineWindow final : public Op {
 public:
  CosineWindow(NodeReader& node, const double* weights)
      : weights_(weights),
        type_(read_output_type(node)),
        is_periodic_(node.flag("periodic", true)) {}

  void reshape(ReshapeCall& call) override {
    call.declare(0, type_, {integer_input(call, 0, "size", 0)});
  }

  void run(RunCall& call) override {
    Tensor& y = call.output();
    for (size_t i = 0; i < y.size(); ++i) {
      const double angle = 2 * std::numbers::pi * i / (y.size() - !is_periodic_);
      store_double(type_, y.raw(), i,
                   weights_[0] + weights_[2] * std::cos(2 * angle) + weights_[1] * std::cos(angle));
    }
  }

 private:
  const double* weights_;
  DType type_;
  bool is_periodic_;
};

class MelWeightMatrix final : public Op {
 public:
  explicit MelWeightMatrix(NodeReader& node) : type_(read_output_type(node)) {}

  void reshape(ReshapeCall& call) override {
    const int64_t bands = integer_input(call, 0, "num_mel_bins", 0);
    const int64_t length = integer_input(call, 1, "dft_length", 0);
    bins_per_hertz_ = (length + 1.0) / integer_input(call, 2, "sample_rate", 1);
    call.declare(0, type_, {length / 2 + 1, bands});
  }

  // The corners of the triangles are rounded down to bins, and the last stays one step short of the
  // upper edge, as in the standard's own cases.
  void run(RunCall& call) override {
    Tensor& y = call.output();
    const size_t bins = y.dim(0);
    const size_t bands = y.dim(1);
    const double low = to_double(call.input(3));
    const double high = to_double(call.input(4));
    const auto corner = [&](size_t index) {
      const double growth = std::pow((700 + high) / (700 + low), index / (bands + 2.0));
      return std::floor(((700 + low) * growth - 700) * bins_per_hertz_);
    };
    require(low >= 0 && low <= high && corner(bands + 1) <= bins,
            "the band from {} to {} Hz is not within the spectrum", low, high);
    for (size_t band = 0; band < bands; ++band) {
      const double left = corner(band);
      const double peak = corner(band + 1);
      const double right = corner(band + 2);
      for (size_t bin = 0; bin < bins; ++bin) {
        const double foot = bin < peak ? left : right;
        const double weight = bin == peak ? 1 : (bin - foot) / (peak - foot);
        store_double(type_, y.raw(), bin * bands + band, weight > 0 && weight <= 1 ? weight : 0);
      }
    }
  }

 private:
  DType type_;
  double bins_per_hertz_ = 0;
};

constexpr OpRow kRows[] = {
    {"BlackmanWindow", {17}, {1, 1}, kIndexTypes, make<CosineWindow, kBlackman>},
    {"DFT", {17, 19}, {1, 2}, kFloats, make<Dft>, kHalfAsFloat},
    {"DFT", {20}, {1, 3}, kFloats, make<Dft>, kHalfAsFloat},
    {"HammingWindow", {17}, {1, 1}, kIndexTypes, make<CosineWindow, kHamming>},
    {"HannWindow", {17}, {1, 1}, kIndexTypes, make<CosineWindow, kHann>},
    {"MelWeightMatrix", {17}, {5, 5}, kIndexTypes, make<MelWeightMatrix>},
    {"STFT", {17}, {2, 4}, kFloats, make<Stft>, kHalfAsFloat},
};

}  // namespace

OpRows signal_ops() { return kRows; }

}  // namespace onnxlet

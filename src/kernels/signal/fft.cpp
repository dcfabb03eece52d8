#include "kernels/signal/fft.h"

#include <algorithm>
#include <numbers>

#include "core/error.h"
#include "kernels/simd/simd.h"

namespace onnxlet {
namespace {

constexpr size_t kLargestRadix = 61;
// The room for this many samples takes 2 GiB.
constexpr size_t kLongest = 1 << 25;

// Samples in registers.
template <class Real>
struct Lanes {
  using Vector = std::conditional_t<std::is_same_v<Real, float>, simd::f32x4, simd::f64x2>;

  static Lanes load(const Samples<Real>& z) {
    return {simd::load<Vector>(z.real), simd::load<Vector>(z.imaginary)};
  }
  void store(Samples<Real>& z) const {
    simd::store(z.real, real);
    simd::store(z.imaginary, imaginary);
  }

  Lanes operator+(Lanes z) const { return {real + z.real, imaginary + z.imaginary}; }
  Lanes operator-(Lanes z) const { return {real - z.real, imaginary - z.imaginary}; }
  Lanes operator*(Real factor) const { return {real * factor, imaginary * factor}; }
  Lanes operator*(const Complex& w) const { return *this * w.real + times_i() * w.imaginary; }
  Lanes times_i() const { return {-imaginary, real}; }

  Vector real;
  Vector imaginary;
};

// exp(-2 pi i k / n), which is exact at each quarter turn.
[[clang::minsize, gnu::noinline]] Complex root_of_unity(uint64_t k, uint64_t n) {
  const double angle = std::numbers::pi / 2 * static_cast<double>(4 * k % n) / n;
  Complex root{std::cos(angle), -std::sin(angle)};
  for (uint64_t turn = n; turn <= 4 * k; turn += n) root = {root.imaginary, -root.real};
  return root;
}

// 0 if every prime factor is too large.
[[clang::minsize, gnu::noinline]] size_t radix_of(size_t length) {
  if (length % 4 == 0) return 4;
  for (size_t radix = 2; radix <= kLargestRadix; ++radix) {
    if (length % radix == 0) return radix;
  }
  return 0;
}

// One pass of Stockham's method, which needs no reordering. It splits `stride` interleaved
// transforms into `radix` times as many.
template <class Real>
void split(const Samples<Real>* x, Samples<Real>* y, const Complex* roots, size_t length,
           size_t stride, size_t radix) {
  using Z = Lanes<Real>;
  const size_t part = length / radix;
  for (size_t turn = 0; turn < part; turn += stride, y += (radix - 1) * stride) {
    for (const Samples<Real>* end = x + stride; x != end; ++x, ++y) {
      const auto in = [&](size_t j) { return Z::load(x[j * part]); };
      const auto out = [&](size_t k, Z z) { (z * roots[k * turn]).store(y[k * stride]); };
      Z total = in(0);
      if (radix == 4) {
        const Z odd_sum = in(1) + in(3);
        const Z odd_difference = (in(1) - in(3)).times_i();
        const Z even_difference = total - in(2);
        total = total + in(2);
        out(1, even_difference - odd_difference);
        out(2, total - odd_sum);
        out(3, even_difference + odd_difference);
        total = total + odd_sum;
      } else if (radix == 2) {
        out(1, total - in(1));
        total = total + in(1);
      } else {
        // Outputs k and radix - k share their products.
        for (size_t k = 1; 2 * k < radix; ++k) {
          Z cosines = in(0);
          Z sines{};
          for (size_t j = 1, angle = 0; 2 * j < radix; ++j) {
            angle += k * part;
            if (angle >= length) angle -= length;
            cosines = cosines + (in(j) + in(radix - j)) * roots[angle].real;
            sines = sines + (in(j)-in(radix - j)) * roots[angle].imaginary;
          }
          out(k, cosines + sines.times_i());
          out(radix - k, cosines - sines.times_i());
          total = total + (in(k) + in(radix - k));
        }
      }
      total.store(*y);
    }
  }
}

// y = x * factors, or the same with the conjugates of x, which make the next transform an inverse.
template <class Real>
[[gnu::noinline]] void multiply(const Samples<Real>* x, const Complex* factors, Samples<Real>* y,
                                size_t count, bool conjugates) {
  for (size_t i = 0; i < count; ++i) {
    auto z = Lanes<Real>::load(x[i]);
    if (conjugates) z.imaginary = -z.imaginary;
    (z * factors[i]).store(y[i]);
  }
}

}  // namespace

[[clang::minsize]] Fft::Fft(size_t length) : length_(length) {
  size_t rest = length;
  while (const size_t radix = radix_of(rest)) rest /= radix;
  if (length > (rest == 1 ? kLongest : kLongest / 2)) {
    fail(Code::Limit, "a Fourier transform of length {} is too long", length);
  }
  roots_.resize(length);
  for (uint64_t k = 0; k < length; ++k) {
    roots_[k] =
        rest == 1 ? root_of_unity(k, length) : root_of_unity(k * k % (2 * length), 2 * length);
  }
  if (rest == 1) return;

  const size_t padded = std::bit_ceil(2 * length - 1);
  convolver_ = std::make_unique<Fft>(padded);
  std::vector<Samples<double>> chirp(room());
  for (size_t k = 0; k < length; ++k) {
    chirp[k] = chirp[(padded - k) % padded] = {{roots_[k].real}, {roots_[k].imaginary}};
  }
  const Samples<double>* spectrum = convolver_->transform(chirp.data());
  chirp_spectrum_.resize(padded);
  for (size_t k = 0; k < padded; ++k) {
    chirp_spectrum_[k] = {spectrum[k].real[0] / padded, spectrum[k].imaginary[0] / padded};
  }
}

[[clang::minsize]] Fft::~Fft() = default;

template <class Real>
Samples<Real>* Fft::transform(Samples<Real>* room) const {
  if (convolver_) {
    const size_t padded = convolver_->length();
    multiply(room, roots_.data(), room, length_, false);
    std::memset(room + length_, 0, (padded - length_) * sizeof *room);
    multiply(convolver_->transform(room), chirp_spectrum_.data(), room, padded, true);
    multiply(convolver_->transform(room), roots_.data(), room, length_, true);
    return room;
  }
  Samples<Real>* other = room + length_;
  for (size_t stride = 1; stride < length_; std::swap(room, other)) {
    const size_t radix = radix_of(length_ / stride);
    split(room, other, roots_.data(), length_, stride, radix);
    stride *= radix;
  }
  return room;
}

template Samples<float>* Fft::transform(Samples<float>* room) const;
template Samples<double>* Fft::transform(Samples<double>* room) const;

}  // namespace onnxlet

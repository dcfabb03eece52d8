#include "kernels/fft.h"

#include <algorithm>
#include <numbers>

#include "core/error.h"
#include "kernels/simd.h"

namespace onnxlet {
namespace {

using simd::f64x2;

constexpr size_t kLargestRadix = 61;
// Its convolution, with room to work, has 2^27 numbers: the last count whose bytes fit 32 bits.
constexpr size_t kLongest = 1 << 25;

ONNXLET_INLINE f64x2 load(const Complex& z) { return simd::load<f64x2>(&z); }
ONNXLET_INLINE f64x2 conjugate(f64x2 z) { return z * f64x2{1, -1}; }
ONNXLET_INLINE f64x2 times_i(f64x2 z) { return f64x2{z[1], z[0]} * f64x2{-1, 1}; }
ONNXLET_INLINE f64x2 times(f64x2 z, const Complex& w) {
  return z * w.real + times_i(z) * w.imaginary;
}

// exp(-2 pi i k / n), which is exact at each quarter turn.
[[gnu::noinline]] Complex root_of_unity(uint64_t k, uint64_t n) {
  const double angle = std::numbers::pi / 2 * static_cast<double>(4 * k % n) / n;
  Complex root{std::cos(angle), -std::sin(angle)};
  for (uint64_t turn = n; turn <= 4 * k; turn += n) root = {root.imaginary, -root.real};
  return root;
}

// 0 if every prime factor is too large.
[[gnu::noinline]] size_t radix_of(size_t length) {
  if (length % 4 == 0) return 4;
#pragma clang loop unroll(disable)
  for (size_t radix = 2; radix <= kLargestRadix; ++radix) {
    if (length % radix == 0) return radix;
  }
  return 0;
}

// One pass of Stockham's method, which needs no reordering. It splits `stride` interleaved
// transforms into `radix` times as many.
void split(const Complex* x, Complex* y, const Complex* roots, size_t length, size_t stride,
           size_t radix) {
  const size_t part = length / radix;
  for (size_t turn = 0; turn < part; turn += stride, y += (radix - 1) * stride) {
    for (const Complex* end = x + stride; x != end; ++x, ++y) {
      const auto in = [&](size_t j) { return load(x[j * part]); };
      const auto out = [&](size_t k, f64x2 z) {
        simd::store(y + k * stride, times(z, roots[k * turn]));
      };
      f64x2 total = in(0);
      if (radix == 4) {
        const f64x2 odd_sum = in(1) + in(3);
        const f64x2 odd_difference = times_i(in(1) - in(3));
        const f64x2 even_difference = total - in(2);
        total += in(2);
        out(1, even_difference - odd_difference);
        out(2, total - odd_sum);
        out(3, even_difference + odd_difference);
        total += odd_sum;
      } else if (radix == 2) {
        out(1, total - in(1));
        total += in(1);
      } else {
        // Outputs k and radix - k share their products.
        for (size_t k = 1; 2 * k < radix; ++k) {
          f64x2 cosines = in(0);
          f64x2 sines{};
          for (size_t j = 1, angle = 0; 2 * j < radix; ++j) {
            angle += k * part;
            if (angle >= length) angle -= length;
            cosines += (in(j) + in(radix - j)) * roots[angle].real;
            sines += (in(j)-in(radix - j)) * roots[angle].imaginary;
          }
          out(k, cosines + times_i(sines));
          out(radix - k, cosines - times_i(sines));
          total += in(k) + in(radix - k);
        }
      }
      simd::store(y, total);
    }
  }
}

// y = x * factors, or the same with the conjugates of x, which make the next transform an inverse.
[[gnu::noinline]] void multiply(const Complex* x, const Complex* factors, Complex* y, size_t count,
                                bool conjugates) {
  for (size_t i = 0; i < count; ++i) {
    simd::store(y + i, times(conjugates ? conjugate(load(x[i])) : load(x[i]), factors[i]));
  }
}

}  // namespace

[[clang::minsize]] Fft::Fft(size_t length) : length_(length) {
  size_t rest = length;
  while (const size_t radix = radix_of(rest)) rest /= radix;
  if (length > (rest == 1 ? 2 * kLongest : kLongest)) {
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
  chirp_spectrum_.resize(room());
  Complex* chirp = chirp_spectrum_.data();
  for (size_t k = 0; k < length; ++k) {
    const Complex scaled{roots_[k].real / padded, roots_[k].imaginary / padded};
    chirp[k] = chirp[(padded - k) % padded] = scaled;
  }
  std::memmove(chirp, convolver_->transform(chirp), padded * sizeof(Complex));
}

Complex* Fft::transform(Complex* room) const {
  if (convolver_) {
    const size_t padded = convolver_->length();
    multiply(room, roots_.data(), room, length_, false);
    std::fill(room + length_, room + padded, Complex());
    multiply(convolver_->transform(room), chirp_spectrum_.data(), room, padded, true);
    multiply(convolver_->transform(room), roots_.data(), room, length_, true);
    return room;
  }
  Complex* other = room + length_;
  for (size_t stride = 1; stride < length_; std::swap(room, other)) {
    const size_t radix = radix_of(length_ / stride);
    split(room, other, roots_.data(), length_, stride, radix);
    stride *= radix;
  }
  return room;
}

}  // namespace onnxlet

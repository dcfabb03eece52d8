// The discrete Fourier transform, in n log n steps for any length.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace onnxlet {

struct Complex {
  double real = 0;
  double imaginary = 0;
};

class Fft {
 public:
  // The length is at least 1.
  explicit Fft(size_t length);

  size_t length() const { return length_; }
  // How many numbers `transform` works on.
  size_t room() const { return convolver_ ? convolver_->room() : 2 * length_; }

  // The signal is at the start of the room. Returns where in it the spectrum is.
  Complex* transform(Complex* room) const;

 private:
  size_t length_;
  std::vector<Complex> roots_;  // of unity, or the chirp
  // A length with a large prime factor becomes a convolution with a chirp, after Bluestein.
  std::unique_ptr<Fft> convolver_;
  std::vector<Complex> chirp_spectrum_;
};

}  // namespace onnxlet

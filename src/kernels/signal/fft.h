// The discrete Fourier transform, in n log n steps for any length, of several signals at once.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace onnxlet {

struct Complex {
  double real = 0;
  double imaginary = 0;
};

// One sample of as many signals as a vector has lanes.
template <class Real>
struct Samples {
  static constexpr size_t kLanes = 16 / sizeof(Real);
  Real real[kLanes];
  Real imaginary[kLanes];
};

class Fft {
 public:
  // The length is at least 1.
  explicit Fft(size_t length);
  ~Fft();

  size_t length() const { return length_; }
  // How many Samples `transform` works on.
  size_t room() const { return convolver_ ? convolver_->room() : 2 * length_; }

  // The signals, of float or double, are at the start of the room. Returns where in it their
  // spectra are.
  template <class Real>
  Samples<Real>* transform(Samples<Real>* room) const;

 private:
  size_t length_;
  std::vector<Complex> roots_;  // of unity, or the chirp
  // A length with a large prime factor becomes a convolution with a chirp, after Bluestein.
  std::unique_ptr<Fft> convolver_;
  std::vector<Complex> chirp_spectrum_;
};

}  // namespace onnxlet

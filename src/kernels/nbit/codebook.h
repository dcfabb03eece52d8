// 4-bit codes that each pick one of sixteen numbers, to be multiplied by their block's scale.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace onnxlet {

class Codebook {
 public:
  explicit Codebook(const std::array<float, 16>& numbers);

  // The first code of a byte is in its high bits.
  struct Codes {
    const uint8_t* bytes;
    const float* scales;
    size_t block_size;  // a power of two
  };

  void decode(const Codes& codes, size_t first, size_t count, float* target) const;

 private:
  float pairs_[256][2];  // by byte
};

}  // namespace onnxlet

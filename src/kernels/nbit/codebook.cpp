#include "kernels/nbit/codebook.h"

#include <algorithm>

#include "kernels/simd/simd.h"

namespace onnxlet {

using namespace simd;

Codebook::Codebook(const std::array<float, 16>& numbers) {
#pragma GCC unroll 1
  for (size_t byte = 0; byte < 256; ++byte) {
    pairs_[byte][0] = numbers[byte / 16];
    pairs_[byte][1] = numbers[byte % 16];
  }
}

void Codebook::decode(const Codes& codes, size_t first, size_t count, float* target) const {
  const uint8_t* bytes = codes.bytes;
  for (size_t i = first, last = first + count; i < last;) {
    const size_t block = i >> std::countr_zero(codes.block_size);
    const size_t end = std::min(last, (block + 1) * codes.block_size);
    const float scale = codes.scales[block];
#pragma GCC unroll 1
    for (; i % 2 == 0 && i + 4 <= end; i += 4, target += 4) {
      const i64x2 numbers = {load<int64_t>(pairs_[bytes[i / 2]]),
                             load<int64_t>(pairs_[bytes[i / 2 + 1]])};
      store(target, as<f32x4>(numbers) * scale);
    }
    if (i < end) {
      *target++ = pairs_[bytes[i / 2]][i % 2] * scale;
      ++i;
    }
  }
}

}  // namespace onnxlet

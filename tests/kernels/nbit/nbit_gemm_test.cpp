#include "kernels/nbit/nbit_gemm.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

namespace onnxlet {
namespace {

// Its scales are powers of two, so that products with whole numbers are exact.
struct Weights {
  Weights(const NBitFormat& format, bool has_zero_points, FunctionRef<uint8_t()> next_byte)
      : matrix{format},
        bytes(format.columns * format.blocks() * format.block_size / 8 * format.bits) {
    for (std::byte& byte : bytes) byte = std::byte{next_byte()};
    for (size_t i = 0; i < format.columns * format.blocks(); ++i) {
      scales.push_back(i % 3 == 0 ? -0.5F : 1.0F);
      zero_points.push_back(has_zero_points ? i % (1 << format.bits) : format.center());
    }
    parts = {pack_nbit_codes(format, bytes.data()), pack_nbit_reals(format, scales.data()),
             pack_nbit_reals(format, zero_points.data())};
    matrix.codes = parts[0].data();
    matrix.scales = parts[1].data<float>();
    if (has_zero_points) matrix.real_zero_points = parts[2].data<float>();
  }

  double at(size_t row, size_t column) const {
    const size_t bit = (column * matrix.blocks() * matrix.block_size + row) * matrix.bits;
    const int code = std::to_integer<int>(bytes[bit / 8] >> bit % 8) & ((1 << matrix.bits) - 1);
    const size_t block = column * matrix.blocks() + row / matrix.block_size;
    return (code - zero_points[block]) * scales[block];
  }

  NBitMatrix matrix;
  std::vector<std::byte> bytes;
  std::vector<float> scales;
  std::vector<float> zero_points;
  std::vector<Buffer> parts;
};

// `a` must survive rounding to 8 and to 16 bits, which leaves only the errors of float32.
void expect_product(const std::vector<float>& a, const Weights& weights, Precision allowed) {
  const NBitMatrix& b = weights.matrix;
  const size_t rows = a.size() / b.depth;
  constexpr float kUntouched = 12345;
  std::vector<float> c(rows * b.columns + 1, kUntouched);
  ThreadPool threads;
  Workspace workspace(threads);
  EXPECT_LE(nbit_gemm(rows, a.data(), b, nullptr, nullptr, c.data(), allowed, workspace), allowed);
  EXPECT_EQ(c.back(), kUntouched);
  for (size_t i = 0; i < rows * b.columns; ++i) {
    double expected = 0;
    for (size_t k = 0; k < b.depth; ++k) {
      expected += a[i / b.columns * b.depth + k] * weights.at(k, i % b.columns);
    }
    ASSERT_NEAR(c[i], expected, 3e-7 * static_cast<double>(b.depth << b.bits))
        << rows << "x" << b.depth << "x" << b.columns << ", " << b.bits << " bits, blocks of "
        << b.block_size << ", precision " << static_cast<int>(allowed) << ", element " << i;
  }
}

constexpr Precision kPrecisions[] = {Precision::Float, Precision::Int16, Precision::Int8};

TEST(NBitGemm, SizesUnderAtAndOverATile) {
  std::mt19937 random(1);
  for (const size_t bits : {2, 4, 8}) {
    for (const size_t depth : {1, 15, 16, 17, 32, 33, 130}) {
      for (const size_t columns : {1, 15, 16, 17, 33}) {
        const Weights weights({depth, columns, bits, size_t{16} << random() % 3}, random() % 2 == 0,
                              [&] { return static_cast<uint8_t>(random()); });
        for (const size_t rows : {1, 7, 8, 9, 11}) {
          std::vector<float> a(rows * depth);
          for (float& x : a) x = static_cast<float>(random() % 3) - 1;
          for (const Precision allowed : kPrecisions) expect_product(a, weights, allowed);
        }
      }
    }
  }
}

TEST(NBitGemm, TheLargestSumsDoNotOverflow) {
  for (const size_t bits : {2, 4, 8}) {
    for (const uint8_t byte : {0x00, 0xff, 0x77}) {
      const Weights weights({256, 16, bits, 256}, false, [&] { return byte; });
      for (const size_t rows : {1, 8}) {
        for (const float x : {-1.0F, 1.0F}) {
          const std::vector<float> a(rows * 256, x);
          for (const Precision allowed : kPrecisions) expect_product(a, weights, allowed);
        }
      }
    }
  }
}

TEST(NBitGemm, AnOutlierCostsOnlyItsOwnGroupAnyDigits) {
  // The first group's weights are zero.
  size_t count = 0;
  const Weights weights({64, 16, 4, 64}, false, [&] { return count++ % 32 < 16 ? 0x88 : 0x3d; });
  for (const size_t rows : {1, 8}) {
    std::vector<float> a(rows * 64, 1);
    a[0] = 1e6F;
    for (const Precision allowed : kPrecisions) expect_product(a, weights, allowed);
  }
}

}  // namespace
}  // namespace onnxlet

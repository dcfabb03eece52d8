#include "kernels/gemm/half_gemm.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

#include "core/minifloat.h"

namespace onnxlet {
namespace {

// From all finite values of the type that are below 65536, subnormal ones included.
std::vector<float> weights_of(DType type, size_t count) {
  std::mt19937 random(1);
  std::vector<float> weights(count);
  for (float& weight : weights) {
    do {
      weight = static_cast<float>(decode_minifloat(type, random() & 0xffff));
    } while (!(std::abs(weight) < 65536));
  }
  return weights;
}

TEST(HalfGemm, GivesTheBitsOfTheFloatProduct) {
  ThreadPool threads;
  Workspace workspace(threads);
  constexpr size_t kDepth = 1025;
  for (const DType type : {DType::Float16, DType::Bfloat16}) {
    for (const size_t columns : {128, 132, 159}) {
      const std::vector<float> weights = weights_of(type, kDepth * columns);
      const std::vector<float> bias = weights_of(DType::Float16, columns);
      const StridedMatrix b = columns % 2 == 0
                                  ? StridedMatrix{weights.data(), kDepth, columns, columns, 1}
                                  : StridedMatrix{weights.data(), kDepth, columns, 1, kDepth};
      const auto halves = HalfMatrix::of(b);
      ASSERT_TRUE(halves);
      for (const size_t rows : {1, 7}) {
        const std::vector<float> a = weights_of(DType::Float16, rows * kDepth);
        std::vector<float> expected(rows * columns + 1);
        std::vector<float> actual = expected;
        const Epilogue epilogue{.bias = bias.data()};
        gemm(rows, {a.data(), kDepth}, PackedMatrix(b).panels(), {expected.data(), columns},
             epilogue);
        halves->multiply(rows, {a.data(), kDepth}, {actual.data(), columns}, epilogue, workspace);
        EXPECT_EQ(actual, expected) << name_of(type) << ", " << rows << "x" << columns;
      }
    }
  }
}

TEST(HalfGemm, OneWeightThatNeedsMoreBitsKeepsAllAsFloats) {
  constexpr size_t kSide = 363;
  std::vector<float> weights = weights_of(DType::Float16, kSide * kSide);
  for (const float last : {1 + 0x1p-11F, 0x1p-25F, 0x1p17F, INFINITY, NAN}) {
    weights.back() = last;
    EXPECT_FALSE(HalfMatrix::of({weights.data(), kSide, kSide, kSide, 1})) << last;
  }
}

}  // namespace
}  // namespace onnxlet

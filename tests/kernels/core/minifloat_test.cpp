#include "core/minifloat.h"

#include <gtest/gtest.h>

#include <cmath>

namespace onnxlet {
namespace {

TEST(Minifloat, EveryNumberSurvivesDecodingAndEncoding) {
  for (int code = 1; code <= static_cast<int>(DType::Float6e3m2); ++code) {
    const auto type = static_cast<DType>(code);
    if (!is_in(type, kHalves | kFloat8s | kPackedFloats)) continue;
    for (uint32_t bits = 0; bits < 1U << bits_of(type); ++bits) {
      const double value = decode_minifloat(type, bits);
      if (std::isnan(value)) continue;
      ASSERT_EQ(encode_minifloat(type, value, {.saturate = false}), bits) << name_of(type);
    }
  }
}

TEST(Minifloat, TiesRoundToEven) {
  EXPECT_EQ(encode_minifloat(DType::Float16, 2049), 0x6800);
  EXPECT_EQ(encode_minifloat(DType::Float16, 2051), 0x6802);
  EXPECT_EQ(encode_minifloat(DType::Float16, 65520), 0x7c00);
}

}  // namespace
}  // namespace onnxlet

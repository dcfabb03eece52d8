#include "kernels/simd/vector_math.h"

#include <gtest/gtest.h>

#include <cfloat>

namespace onnxlet {
namespace {

using simd::f32x4;
using Function = f32x4 (*)(f32x4);

float at(Function function, float x) { return function(simd::splat(x))[0]; }

// Tries floats of every exponent in [low, high]. `bound` takes x and the exact result.
template <class Exact, class Bound>
void expect_within(Function function, float low, float high, Exact exact, Bound bound) {
  double worst = 0;
  float worst_x = 0;
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 4099) {
    const auto x = std::bit_cast<float>(static_cast<uint32_t>(bits));
    if (!(x >= low && x <= high)) continue;
    const double wanted = exact(static_cast<double>(x));
    const double error = std::fabs(at(function, x) - wanted);
    const double share = error / (bound(x, std::fabs(wanted)) + 2 * double{FLT_TRUE_MIN});
    ASSERT_FALSE(std::isnan(share)) << "at " << x;
    if (share <= worst) continue;
    worst = share;
    worst_x = x;
  }
  EXPECT_LE(worst, 1) << "at " << worst_x;
}

auto relative(double constant, double slope = 0) {
  return [=](double x, double y) { return (constant + slope * std::fabs(x)) * y; };
}

double exact_exp(double x) { return std::exp(x); }
double exact_sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

TEST(VectorMath, ExponentialsKeepTheirBounds) {
  expect_within(simd::exp, -FLT_MAX, 88.72F, exact_exp, relative(3e-7));
  expect_within(simd::exp_nonpositive, -87.3F, 0, exact_exp, relative(3e-7, 8e-8));
  expect_within(
      simd::exp2_in_range, -126, 127.4F, [](double x) { return std::exp2(x); }, relative(3e-7));
}

TEST(VectorMath, LogKeepsItsBound) {
  expect_within(
      simd::log, FLT_TRUE_MIN, FLT_MAX, [](double x) { return std::log(x); }, relative(3e-7));
}

TEST(VectorMath, SigmoidKeepsItsBounds) {
  expect_within(simd::sigmoid, -87, FLT_MAX, exact_sigmoid, relative(4e-7, 8e-8));
  expect_within(simd::sigmoid, -FLT_MAX, FLT_MAX, exact_sigmoid,
                [](double, double) { return 2e-7; });
}

TEST(VectorMath, TanhAndErfKeepTheirBounds) {
  expect_within(
      simd::tanh, -FLT_MAX, FLT_MAX, [](double x) { return std::tanh(x); }, relative(5e-7));
  expect_within(simd::erf, -FLT_MAX, FLT_MAX, [](double x) { return std::erf(x); }, relative(6e-7));
}

TEST(VectorMath, GeluKeepsItsBound) {
  expect_within(
      simd::gelu, -FLT_MAX, FLT_MAX,
      [](double x) { return x * std::erfc(-x / std::sqrt(2.0)) / 2; },
      [](double x, double y) { return 5e-7 * std::fmin(std::fabs(x), 1) + 1e-7 * y; });
}

TEST(VectorMath, LimitsAreExact) {
  EXPECT_EQ(at(simd::exp, 0), 1);
  EXPECT_EQ(at(simd::exp, 88.73F), INFINITY);
  EXPECT_EQ(at(simd::exp, INFINITY), INFINITY);
  EXPECT_EQ(at(simd::exp, -INFINITY), 0);
  EXPECT_EQ(at(simd::exp_nonpositive, 0), 1);
  EXPECT_EQ(at(simd::exp_nonpositive, -INFINITY), 0);
  EXPECT_EQ(at(simd::log, 1), 0);
  EXPECT_EQ(at(simd::log, -0.0F), -INFINITY);
  EXPECT_EQ(at(simd::log, INFINITY), INFINITY);
  EXPECT_TRUE(std::isnan(at(simd::log, -1)));
  EXPECT_EQ(at(simd::sigmoid, 0), 0.5F);
  EXPECT_EQ(at(simd::sigmoid, INFINITY), 1);
  EXPECT_EQ(at(simd::sigmoid, -INFINITY), 0);
  EXPECT_EQ(at(simd::gelu, INFINITY), INFINITY);
  EXPECT_EQ(at(simd::gelu, -FLT_MAX), 0);
  for (const Function odd : {Function{simd::tanh}, Function{simd::erf}}) {
    EXPECT_EQ(at(odd, INFINITY), 1);
    EXPECT_EQ(at(odd, -INFINITY), -1);
    EXPECT_TRUE(std::signbit(at(odd, -0.0F)));
  }
}

TEST(VectorMath, NanGivesNan) {
  const Function functions[] = {
      simd::exp, simd::exp_nonpositive, simd::log, simd::sigmoid, simd::tanh, simd::erf,
      simd::gelu};
  for (const Function function : functions) EXPECT_TRUE(std::isnan(at(function, NAN)));
}

}  // namespace
}  // namespace onnxlet

#include "kernels/conv/convolution.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "kernels/conv/direct_convolution.h"
#include "kernels/conv/toom_cook.h"
#include "kernels/conv/winograd.h"

namespace onnxlet {
namespace {

constexpr float kUntouched = 1234;

WindowAxis axis_of(int32_t output, int32_t kernel, int32_t stride = 1, int32_t dilation = 1) {
  const int32_t pad = kernel / 2 * dilation;
  const int32_t input = (output - 1) * stride + (kernel - 1) * dilation + 1 - 2 * pad;
  return {input, output, kernel, stride, dilation, pad, pad};
}

Buffer normal_numbers(size_t count, unsigned seed) {
  Buffer buffer(count * sizeof(float));
  std::minstd_rand random(seed);
  std::normal_distribution<float> normal;
  std::generate_n(buffer.data<float>(), count, [&] { return normal(random); });
  return buffer;
}

// Two images, with ONNX's weights.
struct Layer {
  size_t groups;
  size_t inputs;
  size_t outputs;
  WindowAxis height;
  WindowAxis width;
  Activation activation{};
  bool has_residual = false;

  size_t taps = height.kernel * width.kernel;
  size_t channels = groups * outputs;
  size_t count = size_t{2} * height.output * width.output * channels;
  Buffer x = normal_numbers(size_t{2} * height.input * width.input * groups * inputs, 1);
  Buffer weights = normal_numbers(channels * inputs * taps, 2);
  Buffer bias = normal_numbers(channels, 3);
  Buffer residual = normal_numbers(count, 4);

  template <class Method>
  std::vector<float> run(size_t threads, Method method) const {
    const FilterShape shape{
        groups, inputs, outputs, {1, size_t(height.kernel), size_t(width.kernel)}};
    const Buffer packed(packed_size(shape) * sizeof(float));
    pack_filter(
        shape,
        {weights.data<float>(), outputs * inputs * taps, taps, inputs * taps, {0, width.kernel, 1}},
        packed.data<float>());
    const Filter filter(shape, packed.data<float>());
    std::vector<float> y(count + 16, kUntouched);
    ThreadPool pool(threads);
    Workspace workspace(pool);
    method(Convolution{&filter,
                       2,
                       {{}, height, width},
                       x.data<float>(),
                       y.data(),
                       {count / 2, count / 2, width.output * channels, channels},
                       bias.data<float>(),
                       has_residual ? residual.data<float>() : nullptr,
                       activation},
           workspace);
    return y;
  }

  std::vector<float> run(const std::string& expected_method, size_t threads = 1) const {
    return run(threads, [&](const Convolution& convolution, Workspace& workspace) {
      EXPECT_EQ(convolve(convolution, workspace), expected_method);
    });
  }

  float naive(size_t index) const {
    const size_t channel = index % channels;
    const auto pixel = static_cast<int32_t>(index / channels);
    const int32_t line = pixel / width.output;
    double sum = bias.data<float>()[channel] + (has_residual ? residual.data<float>()[index] : 0.0);
    for (int32_t tap = 0; tap < static_cast<int32_t>(taps); ++tap) {
      const int32_t row = height.position(line % height.output, tap / width.kernel);
      const int32_t column = width.position(pixel % width.output, tap % width.kernel);
      if (!height.is_inside(row) || !width.is_inside(column)) continue;
      const size_t source = (line / height.output * height.input + row) * width.input + column;
      for (size_t i = 0; i < inputs; ++i) {
        sum += double{x.data<float>()[(source * groups + channel / outputs) * inputs + i]} *
               weights.data<float>()[(channel * inputs + i) * taps + tap];
      }
    }
    auto y = static_cast<float>(sum);
    activate(activation, &y, &y, 1);
    return y;
  }

  // The bound is relative to the root mean square of a sum.
  testing::AssertionResult agrees(const std::vector<float>& y, double bound) const {
    bound *= std::sqrt(static_cast<double>(inputs * taps + 2));
    for (size_t i = 0; i < y.size(); ++i) {
      const float expected = i < count ? naive(i) : kUntouched;
      if (y[i] == expected || std::abs(y[i] - expected) <= bound) continue;
      return testing::AssertionFailure()
             << groups << " groups of " << inputs << " to " << outputs << " channels on "
             << height.output << " x " << width.output << ", kernel " << width.kernel << ": output "
             << i << " is " << y[i] << ", not " << expected;
    }
    return testing::AssertionSuccess();
  }
};

constexpr double kDirectBound = 5e-6;
constexpr double kWinogradBound = 2e-5;
constexpr double kToomCookBound = 2e-5;

TEST(Convolution, DirectCoversSizesUnderAtAndOverEachTile) {
  for (const size_t inputs : {1, 3, 63, 64}) {
    for (const size_t outputs : {1, 3, 4, 8, 9, 12}) {
      for (const int32_t width : {2, 3, 5, 6, 7, 61}) {
        const Layer layer{1, inputs, outputs, axis_of(1, 3, 2), axis_of(width, 3, 2)};
        ASSERT_TRUE(layer.agrees(layer.run(1, convolve_directly), kDirectBound));
      }
    }
  }
}

TEST(Convolution, DirectTakesGroupsDilationsAndEpilogues) {
  for (const size_t outputs : {2, 5, 16}) {
    const Layer layer{3,
                      5,
                      outputs,
                      axis_of(7, 2, 1, 2),
                      axis_of(19, 3, 2, 3),
                      {Activation::Kind::LeakyRelu, 0.5F},
                      true};
    ASSERT_TRUE(layer.agrees(layer.run("direct"), kDirectBound));
  }
}

TEST(Convolution, DepthwiseCoversSizesUnderAtAndOverEachTile) {
  for (const int32_t kernel : {1, 2, 3, 5, 7, 8, 15}) {
    for (const int32_t stride : {1, 2, 3}) {
      for (const int32_t width : {2, 6, 7, 8, 112, 113}) {
        const size_t channels = 4 + (kernel + stride + width) % 6;
        const Layer layer{channels, 1, 1, axis_of(2, 3, stride), axis_of(width, kernel, stride)};
        ASSERT_TRUE(layer.agrees(layer.run("depthwise"), kDirectBound));
      }
    }
  }
}

TEST(Convolution, DepthwiseGroupsDilatedTapsByTheStride) {
  for (const int32_t stride : {2, 3, 4}) {
    const Layer layer{5, 1, 1, axis_of(3, 3), axis_of(9, 5, stride, 2)};
    ASSERT_TRUE(layer.agrees(layer.run("depthwise"), kDirectBound));
  }
}

TEST(Convolution, DepthwiseTakesDilationsAndEpilogues) {
  using enum Activation::Kind;
  for (const Activation activation : {Activation{Clip, -1, 2}, Activation{LeakyRelu, 0.5F}}) {
    for (const bool has_residual : {false, true}) {
      const Layer layer{11,         1,           1, axis_of(5, 3, 1, 2), axis_of(9, 3, 1, 2),
                        activation, has_residual};
      ASSERT_TRUE(layer.agrees(layer.run("depthwise"), kDirectBound));
    }
  }
}

TEST(Convolution, WinogradCoversSizesUnderAtAndOverEachTile) {
  for (const size_t inputs : {8, 9, 64, 65}) {
    for (const size_t outputs : {4, 7, 8, 9, 16, 17}) {
      const auto side = static_cast<int32_t>(3 + (inputs + outputs) % 7);
      const Layer layer{1, inputs, outputs, axis_of(side, 3), axis_of(12 - side, 3)};
      ASSERT_TRUE(layer.agrees(layer.run(1, convolve_by_winograd), kWinogradBound));
    }
  }
}

TEST(Convolution, WinogradTakesGroupsDilationsAndEpilogues) {
  using enum Activation::Kind;
  for (const Activation activation : {Activation{Clip, -9, 9}, Activation{LeakyRelu, 0.5F}}) {
    for (const int32_t dilation : {1, 2, 11}) {
      const Layer layer{2,          9,   6, axis_of(9, 3, 1, dilation), axis_of(13, 3, 1, 3),
                        activation, true};
      ASSERT_TRUE(layer.agrees(layer.run(1, convolve_by_winograd), kWinogradBound));
    }
  }
}

TEST(Convolution, WinogradKeepsItsBoundOnManyTilesAndChannels) {
  for (const Layer& layer : {Layer{1, 16, 16, axis_of(33, 3), axis_of(34, 3)},
                             Layer{1, 512, 8, axis_of(8, 3), axis_of(8, 3)}}) {
    ASSERT_TRUE(layer.agrees(layer.run("winograd"), kWinogradBound));
  }
}

TEST(Convolution, ToomCookCoversKernelsStridesAndDilations) {
  for (const int32_t kernel : {2, 3, 4, 5, 6, 7, 8, 11, 16}) {
    for (const int32_t stride : {1, 2, 3, 4}) {
      for (const int32_t dilation : {1, 2, 3, 12}) {
        const size_t inputs = 1 + (kernel + stride) % 9;
        const size_t outputs = 4 + (kernel + dilation) % 14;
        const int32_t width = 1 + (7 * kernel + 3 * stride + dilation) % 31;
        const Layer layer{1, inputs, outputs, axis_of(2, 1 + kernel % 3, stride),
                          axis_of(width + dilation, kernel, stride, dilation)};
        ASSERT_TRUE(layer.agrees(layer.run(1, convolve_by_toom_cook), kToomCookBound));
      }
    }
  }
}

TEST(Convolution, ToomCookGoesDownATallKernel) {
  for (const int32_t kernel : {1, 2, 3}) {
    for (const int32_t stride : {1, 2}) {
      const Layer layer{2,  5,   9, axis_of(13, 7, stride, 3 - stride), axis_of(4, kernel, stride),
                        {}, true};
      ASSERT_TRUE(layer.agrees(layer.run(1, convolve_by_toom_cook), kToomCookBound));
    }
  }
}

TEST(Convolution, ToomCookTakesGroupsAndEpilogues) {
  using enum Activation::Kind;
  for (const Activation activation : {Activation{Clip, -9, 9}, Activation{LeakyRelu, 0.5F}}) {
    const Layer layer{3, 5, 6, axis_of(3, 2), axis_of(150, 7, 1, 3), activation, true};
    ASSERT_TRUE(layer.agrees(layer.run(1, convolve_by_toom_cook), kToomCookBound));
  }
}

TEST(Convolution, ToomCookKeepsItsBoundOnManyChannels) {
  for (const int32_t kernel : {2, 3, 5, 7, 11}) {
    const Layer layer{1, 256, 32, axis_of(1, 1), axis_of(200, kernel)};
    ASSERT_TRUE(layer.agrees(layer.run("toom-cook"), kToomCookBound));
  }
}

TEST(Convolution, ToomCookLeavesAnInfinityToTheDirectMethod) {
  const Layer layer{1, 32, 32, axis_of(1, 1), axis_of(200, 7), {Activation::Kind::Relu}};
  ASSERT_TRUE(layer.agrees(layer.run("toom-cook"), kToomCookBound));
  layer.x.data<float>()[1000] = INFINITY;
  ASSERT_TRUE(layer.agrees(layer.run("direct"), kDirectBound));
}

TEST(Convolution, AnInfinityReachesOnlyItsOwnWindows) {
  const Layer layer{1, 16, 16, axis_of(16, 3), axis_of(16, 3), {Activation::Kind::Relu}};
  ASSERT_TRUE(layer.agrees(layer.run("winograd"), kWinogradBound));
  layer.x.data<float>()[1000] = INFINITY;
  ASSERT_TRUE(layer.agrees(layer.run("direct"), kDirectBound));
}

TEST(Convolution, RoundsAlikeOnAnyNumberOfThreads) {
  const std::pair<const char*, Layer> layers[] = {
      {"direct", {1, 20, 24, axis_of(13, 3, 2), axis_of(11, 3, 2)}},
      {"depthwise", {50, 1, 1, axis_of(30, 3), axis_of(31, 3)}},
      {"toom-cook", {1, 40, 36, axis_of(1, 1), axis_of(333, 7, 1, 2)}},
      {"winograd", {1, 24, 24, axis_of(21, 3), axis_of(22, 3)}},
      {"winograd", {1, 64, 72, axis_of(8, 3), axis_of(8, 3)}},
  };
  for (const auto& [method, layer] : layers) {
    for (const size_t threads : {2, 3, 4}) ASSERT_EQ(layer.run(method, threads), layer.run(method));
  }
}

}  // namespace
}  // namespace onnxlet

#include "kernels/int8/integer_gemm.h"

#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "kernels/int8/integer_microkernel.h"
#include "kernels/int8/integer_toom_cook.h"
#include "kernels/int8/integer_winograd.h"
#include "kernels/simd/simd.h"

namespace onnxlet {
namespace {

using Form = IntegerWeights::Form;
using Values = std::function<int(size_t index)>;

struct Bytes {
  Bytes(DType type, size_t count, int zero, const Values& values)
      : type(type), zero(zero), buffer(count) {
    for (size_t i = 0; i < count; ++i) buffer.data<uint8_t>()[i] = static_cast<uint8_t>(values(i));
  }
  int64_t operator[](size_t i) const {
    return (type == DType::Int8 ? buffer.data<int8_t>()[i] : buffer.data<uint8_t>()[i]) - zero;
  }

  DType type;
  int zero;
  Buffer buffer;
};

Values anything() {
  return [random = std::minstd_rand(1)](size_t) mutable { return static_cast<int>(random() >> 8); };
}

// Small values around `middle`, and now and then any.
Values trained(int middle) {
  return [=, random = std::minstd_rand(2)](size_t) mutable {
    const auto bits = static_cast<int>(random() >> 4);
    return random() % 97 == 0 ? bits : middle + bits % 101 - 50;
  };
}

enum class Method : uint8_t { Pairs, Quads, Depthwise, Winograd, ToomCook };

// Without strides. A matrix product has the defaults for all but width, channels and columns.
struct Layer {
  int width;
  size_t channels;
  size_t columns;
  int height = 1;
  int kernel = 1;
  int pad = 0;
  int kernel_height = kernel;
  int dilation = 1;  // along the width

  WindowAxis axis(int size, int taps, int step) const {
    return {size, size + 2 * pad - (taps - 1) * step, taps, 1, step, pad, pad};
  }
  size_t taps() const { return kernel_height * kernel; }
};

IntegerWeights pack(const Layer& layer, const Bytes& w, size_t depth) {
  const auto zero = static_cast<std::byte>(w.zero);
  const size_t taps = layer.taps();
  const size_t run = depth != layer.channels ? taps : layer.dilation == 1 ? layer.kernel : 1;
  return IntegerWeights(
      {w.type, w.buffer.data(), layer.columns, depth * taps, depth, taps, &zero, 0, taps, run});
}

// Gives the name of the method that ran. Each row of the output has a gap, which must stay as it
// is.
std::string expect_exact(const Layer& layer, const Bytes& x, const Bytes& w, Method method) {
  const bool is_depthwise = method == Method::Depthwise;
  const size_t depth = is_depthwise ? 1 : layer.channels;
  IntegerWeights weights = pack(layer, w, depth);
  if (is_depthwise) weights.form = Form::Depthwise;
  if (method == Method::Quads) weights.try_quads();

  const Window window{2,
                      {layer.axis(layer.height, layer.kernel_height, 1),
                       layer.axis(layer.width, layer.kernel, layer.dilation)}};
  const size_t stride = layer.columns + 3;
  std::vector<int32_t> expected(window.output_size() * stride, -7);
  std::vector<int32_t> actual = expected;
  for (size_t i = 0; i < window.output_size() * layer.columns; ++i) {
    const size_t pixel = i / layer.columns;
    const size_t column = i % layer.columns;
    int64_t sum = 0;
    for (size_t tap = 0; tap < layer.taps(); ++tap) {
      const int row = window.axes[0].position(pixel / window.axes[1].output, tap / layer.kernel);
      const int place = window.axes[1].position(pixel % window.axes[1].output, tap % layer.kernel);
      if (row < 0 || row >= layer.height || place < 0 || place >= layer.width) continue;
      const size_t start =
          (row * layer.width + place) * layer.channels + (is_depthwise ? column : 0);
      for (size_t k = 0; k < depth; ++k)
        sum += x[start + k] * w[(column * depth + k) * layer.taps() + tap];
    }
    expected[pixel * stride + column] = static_cast<int32_t>(sum);
  }

  ThreadPool threads(3);
  Workspace workspace(threads);
  const IntegerInput input{x.type, x.buffer.data(), 1, layer.channels, x.zero};
  const IntegerEpilogue epilogue{DType::Int32, reinterpret_cast<std::byte*>(actual.data()), stride};
  std::string name = "winograd";
  if (method == Method::Winograd) {
    integer_winograd(input, window, weights, epilogue, workspace);
  } else if (method == Method::ToomCook) {
    name = "toom-cook";
    integer_toom_cook(input, window, weights, epilogue, workspace);
  } else {
    name = integer_conv(input, window, {&weights, 1}, epilogue, workspace);
  }
  EXPECT_EQ(actual, expected) << name << " " << layer.height << "x" << layer.width << ", "
                              << layer.channels << " to " << layer.columns;
  return name;
}

void expect_exact(const Layer& layer, Method method, bool is_signed) {
  const DType type = is_signed ? DType::Int8 : DType::Uint8;
  const Bytes x(type, layer.height * layer.width * layer.channels, is_signed ? -128 : 201,
                anything());
  const size_t count = layer.columns * layer.channels * layer.taps();
  const int middle = is_signed ? 0 : 131;
  expect_exact(layer, x,
               {type, count, middle, method == Method::Quads ? trained(middle) : anything()},
               method);
}

bool has_quads() {
  IntegerWeights weights = pack({1, 4, 8}, {DType::Int8, 32, 0, [](size_t) { return 1; }}, 4);
  weights.try_quads();
  return weights.form != Form::Pairs;
}

bool has_exact_dot() { return simd::kRelaxed && byte_dot().is_exact; }

TEST(IntegerGemm, IsExactUnderAtAndOverTheTile) {
  for (const Method method : {Method::Pairs, Method::Quads}) {
    for (const int rows : {1, 2, 3, 4, 5, 6, 7, 8, 9}) {
      for (const size_t columns : {1, 7, 8, 9, 17}) {
        for (const size_t depth : {0, 1, 2, 3, 4, 5, 33}) {
          expect_exact({rows, depth, columns}, method, (rows + depth) % 2 == 0);
        }
      }
    }
  }
}

TEST(IntegerGemm, IsExactAcrossBlocksAndTasks) {
  for (const Method method : {Method::Pairs, Method::Quads}) {
    for (const Layer layer : {Layer{5, 40, 255}, {5, 40, 257}, {6, 9001, 17}, {1001, 70, 20}}) {
      expect_exact(layer, method, false);
    }
  }
}

TEST(IntegerGemm, DoesNotSaturateOnTheEndsOfEitherType) {
  struct End {
    DType type;
    int value;
    int zero;
  };
  const End ends[] = {{DType::Uint8, 255, 0}, {DType::Uint8, 0, 255},   {DType::Int8, -128, 0},
                      {DType::Int8, 127, 0},  {DType::Int8, -128, 127}, {DType::Int8, 127, -128},
                      {DType::Int8, 64, 0},   {DType::Int8, 65, 0},     {DType::Int8, -65, 0}};
  for (const End& x : ends) {
    for (const End& w : ends) {
      const Bytes input(x.type, 5 * 64, x.zero, [&](size_t) { return x.value; });
      // So few that they are split off.
      const Bytes sparse(w.type, 64 * 8, w.zero,
                         [&](size_t i) { return i % 64 < 4 ? w.value : w.zero; });
      EXPECT_EQ(expect_exact({5, 64, 8}, input, sparse, Method::Quads) != "pairs", has_quads());
      expect_exact({5, 64, 8}, input, {w.type, 64 * 8, w.zero, [&](size_t) { return w.value; }},
                   Method::Quads);
    }
  }
}

TEST(IntegerGemm, OctetsDoNotOverflowAtOrJustPastTheirBound) {
  const Bytes x(DType::Uint8, 5 * 256, 0, [](size_t) { return 255; });
  for (const int sign : {1, -1}) {
    // Four of 32 are the most that fit, and one octet has a 33.
    const Bytes w(DType::Int8, 256 * 9, 0, [&](size_t i) { return sign * (i == 21 ? 33 : 32); });
    const std::string name = expect_exact({5, 256, 9}, x, w, Method::Quads);
    EXPECT_EQ(name == "octets", has_quads() && !byte_dot().is_exact);
  }
}

// An engine picks one of the two, but for inputs of seven bits both are right on all.
TEST(IntegerGemm, BothKernelsForQuadsGiveTheSameSums) {
  if (!has_quads()) GTEST_SKIP() << "there is no dot product of bytes";
  const Bytes x(DType::Int8, 4 * 64, 5, [](size_t i) { return static_cast<int>(i * 37 % 128); });
  const Bytes w(DType::Int8, 64 * 8, 0, trained(0));
  IntegerWeights weights = pack({4, 64, 8}, w, 64);
  weights.try_quads();
  const uint32_t offset = 0;
  const std::byte* rows = x.buffer.data();
  const Strip strip{{rows, rows + 64, rows + 128, rows + 192},
                    &offset,
                    1,
                    64 * 8,
                    0,
                    weights.panels.data(),
                    0,
                    1,
                    weights.spills.data<IntegerWeights::Spill>(),
                    5};
  for (const int variant : {0, 1, 2, 3}) {
    const bool is_one_row = variant % 2 == 1;
    uint32_t sums[kTileSums];
    quad_kernel(Form::Quads, variant >= 2, is_one_row)(strip, sums);
    for (size_t i = 0; i < (is_one_row ? 8 : kTileSums); ++i) {
      int64_t sum = 0;
      for (size_t k = 0; k < 64; ++k) sum += x[i / 8 * 64 + k] * w[i % 8 * 64 + k];
      EXPECT_EQ(static_cast<int32_t>(sums[i]), sum) << variant << " " << i;
    }
  }
}

TEST(IntegerConv, PadsWithTheZeroPoint) {
  for (const Method method : {Method::Pairs, Method::Quads}) {
    for (const size_t channels : {1, 3, 4, 17})
      expect_exact({6, channels, 9, 5, 3, 2}, method, channels % 2 == 0);
    expect_exact({90, 9, 3, 90, 2, 1}, method, false);
  }
}

TEST(IntegerConv, DepthwiseIsExactUnderAtAndOverTheTile) {
  for (const size_t channels : {2, 7, 8, 9, 257}) {
    for (const int kernel : {1, 2, 3, 5}) {
      for (const int width : {3, 4, 5}) {
        expect_exact({width, channels, channels, 3, kernel, kernel / 2}, Method::Depthwise,
                     width == 4);
      }
    }
  }
}

TEST(IntegerWinograd, IsExactUnderAtAndOverTheTile) {
  for (const int size : {1, 3, 4, 5, 8, 9, 17}) {
    for (const size_t channels : {2, 8, 18}) {
      expect_exact({size, channels, channels - 1, 10 - size / 2, 3, 1}, Method::Winograd,
                   size % 2 == 0);
    }
  }
  expect_exact({70, 16, 3, 70, 3, 0}, Method::Winograd, false);
}

TEST(IntegerWinograd, TransformsOfExtremeValuesDoNotOverflow) {
  const Layer layer{6, 16, 8, 6, 3, 0};
  // These signs add up in the first and in the last row of the input's transform.
  for (const unsigned pattern : {0b111011U, 0b000100U, 0b110111U, 0b111111U}) {
    const auto is_high = [&](size_t pixel) {
      return ((pattern >> pixel % 6) & 1) == ((pattern >> pixel / 6) & 1);
    };
    const Bytes x(DType::Uint8, 36 * 16, 0, [&](size_t i) { return is_high(i / 16) ? 255 : 0; });
    expect_exact(layer, x, {DType::Uint8, 8 * 16 * 9, 255, [](size_t) { return 0; }},
                 Method::Winograd);
  }
}

TEST(IntegerWinograd, RefusesWeightsWhoseSumCouldPass26Bits) {
  // 255 * 255 * 9 * 58 is the first such sum to reach 2^25.
  for (const int zero : {0, 255}) {
    const Bytes w(DType::Uint8, 58 * 9, zero, [&](size_t) { return 255 - zero; });
    EXPECT_FALSE(suits_winograd(pack({4, 58, 1, 4, 3, 1}, w, 58)));
    const Bytes x(DType::Uint8, 16 * 56, 0, [](size_t) { return 255; });
    expect_exact({4, 56, 1, 4, 3, 1}, x, w, Method::Winograd);
  }
}

TEST(IntegerToomCook, IsExactForEachCutOfTheKernel) {
  for (const int kernel : {3, 4, 5, 6, 7, 9, 11, 13}) {
    for (const int dilation : {1, 2, 5}) {
      for (const int outputs : {1, 4, 5, 6, 7, 31}) {
        const int width = outputs + (kernel - 1) * dilation - 2;
        const size_t channels = outputs % 2 == 0 ? 8 : 10;
        expect_exact({width, channels, 9, 1, kernel, 1, 1 + outputs % 3, dilation},
                     Method::ToomCook, kernel % 2 == 0);
      }
    }
  }
}

TEST(IntegerToomCook, IsExactAcrossBatchesOfTiles) {
  expect_exact({700, 130, 3, 1, 11, 0, 1, 3}, Method::ToomCook, false);
}

TEST(IntegerToomCook, TransformsOfExtremeValuesDoNotOverflow) {
  const Bytes w(DType::Uint8, 2 * 5, 255, [](size_t) { return 0; });
  for (unsigned pattern = 0; pattern < 256; ++pattern) {
    const Bytes x(DType::Uint8, 8 * 2, 0, [&](size_t i) { return (pattern >> i / 2 & 1) * 255; });
    expect_exact({8, 2, 1, 1, 5, 0, 1}, x, w, Method::ToomCook);
  }
}

TEST(IntegerToomCook, RefusesWeightsWhoseSumCouldPass29Bits) {
  // 255 * 255 * 3 * 1378 is the first such sum with an even number of channels to reach 2^28.
  for (const int zero : {0, 255}) {
    const Bytes w(DType::Uint8, 16 * 1378 * 3, zero, [&](size_t) { return 255 - zero; });
    EXPECT_FALSE(suits_toom_cook(pack({8, 1378, 16, 1, 3, 0, 1}, w, 1378), 3));
    const Layer layer{8, 1376, 16, 1, 3, 0, 1};
    EXPECT_EQ(suits_toom_cook(pack(layer, w, 1376), 3), !has_exact_dot());
    expect_exact(layer, {DType::Uint8, 8 * 1376, 0, [](size_t) { return 255; }}, w,
                 Method::ToomCook);
  }
}

TEST(IntegerEpilogue, RoundsToEvenThenAddsTheZeroPointAndSaturates) {
  const std::vector<float> scales(8, 0.5F);
  const std::vector<float> biases(8);
  const std::vector<int32_t> offsets(8);
  const int32_t sums[kTileSums] = {1, 3, 5, -1, -3, INT32_MAX, INT32_MIN, 0};
  uint8_t bytes[8] = {};
  const IntegerEpilogue epilogue{.type = DType::Uint8,
                                 .data = reinterpret_cast<std::byte*>(bytes),
                                 .stride = 8,
                                 .scales = scales.data(),
                                 .biases = biases.data(),
                                 .offsets = offsets.data(),
                                 .low = -3,
                                 .high = 252,
                                 .zero = 3};
  finish_sums(epilogue, reinterpret_cast<const uint32_t*>(sums), 0, 1, 0, 7);
  EXPECT_EQ(std::vector(bytes, bytes + 8), (std::vector<uint8_t>{3, 5, 5, 3, 1, 255, 0, 0}));
}

}  // namespace
}  // namespace onnxlet

#include "kernels/image/pool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "core/elements.h"

namespace onnxlet {
namespace {

WindowAxis axis_of(int32_t input, int32_t kernel, int32_t stride, int32_t pad) {
  return {input, (input + 2 * pad - kernel) / stride + 1, kernel, stride, 1, pad, pad};
}

// `first` is the place of a plane's first element, and `inner` the step between two of them.
double naive_window(Pooling pooling, const Tensor& x, const Window& window, size_t first,
                    size_t inner, int32_t output) {
  const WindowAxis rows = window.height();
  const WindowAxis columns = window.width();
  double largest = -INFINITY;
  double sum = 0;
  int taps = 0;
  for (int32_t tap = 0; tap < rows.kernel * columns.kernel; ++tap) {
    const int32_t row = rows.position(output / columns.output, tap / columns.kernel);
    const int32_t column = columns.position(output % columns.output, tap % columns.kernel);
    if (row < 0 || row >= rows.input || column < 0 || column >= columns.input) continue;
    const double value =
        load_double(x.type(), x.raw(), first + (row * columns.input + column) * inner);
    largest = std::max(largest, value);
    sum += value;
    ++taps;
  }
  if (pooling == Pooling::Max) return largest;
  return sum / (pooling == Pooling::Mean ? taps : rows.kernel * columns.kernel);
}

void expect_as_naive(Pooling pooling, DType type, const Window& window, size_t inner) {
  constexpr size_t kOuter = 2;
  const size_t outputs = window.output_size();
  const size_t count = kOuter * outputs * inner;
  Tensor x(type, {static_cast<int64_t>(kOuter * window.input_size() * inner)});
  std::minstd_rand random(1);
  for (size_t i = 0; i < x.size(); ++i) {
    store_int(type, x.raw(), i, static_cast<int8_t>(random() >> 8));
  }
  Tensor y = Tensor::zeros(type, {static_cast<int64_t>(count + 16)});
  ThreadPool threads(2);
  Workspace workspace(threads);
  pool(pooling, type, window, kOuter, inner, x.raw(), y.raw(), workspace);
  for (size_t i = 0; i < y.size(); ++i) {
    const size_t first = i / inner / outputs * window.input_size() * inner + i % inner;
    const auto output = static_cast<int32_t>(i / inner % outputs);
    const double expected = i < count ? naive_window(pooling, x, window, first, inner, output) : 0;
    ASSERT_NEAR(load_double(type, y.raw(), i), expected, 1e-4)
        << name_of(type) << ", width " << window.width().input << ", kernel "
        << window.width().kernel << ", inner " << inner << ", element " << i;
  }
}

void expect_every_pooling_as_naive(const Window& window, size_t inner) {
  for (const DType type : {DType::Float32, DType::Int8, DType::Uint8}) {
    expect_as_naive(Pooling::Max, type, window, inner);
  }
  expect_as_naive(Pooling::Mean, DType::Float32, window, inner);
  expect_as_naive(Pooling::MeanWithPadding, DType::Float32, window, inner);
}

TEST(Pool, FoldsPlanarRowsUnderAtAndOverEachVector) {
  for (const int32_t width : {1, 3, 4, 5, 8, 15, 16, 17, 33, 70}) {
    for (const int32_t kernel : {2, 3, 5}) {
      for (const int32_t stride : {1, 2, 3}) {
        const int32_t pad = kernel / 2;
        expect_every_pooling_as_naive(
            {2, {axis_of(5, kernel, stride, pad), axis_of(width, kernel, stride, pad)}}, 1);
      }
    }
  }
}

TEST(Pool, FoldsChannelsUnderAtAndOverEachVector) {
  for (const size_t channels : {2, 3, 4, 5, 15, 16, 17, 63, 64, 65}) {
    for (const int32_t stride : {1, 2}) {
      expect_every_pooling_as_naive({2, {axis_of(4, 3, stride, 1), axis_of(7, 3, stride, 1)}},
                                    channels);
    }
  }
}

TEST(Pool, FoldsWholeLinesOfEveryLength) {
  for (int32_t length = 1; length < 40; ++length) {
    for (const size_t channels : {1, 3, 20}) {
      expect_every_pooling_as_naive({1, {axis_of(length, length, 1, 0)}}, channels);
    }
  }
}

}  // namespace
}  // namespace onnxlet

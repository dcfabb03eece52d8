#include "kernels/image/resample.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace onnxlet {
namespace {

// Random weights on adjacent places, which move along the axis as those of Resize do.
class RandomFilter {
 public:
  RandomFilter(size_t inputs, size_t outputs, size_t taps) {
    std::minstd_rand random(inputs + outputs);
    for (size_t entry = 0; entry < taps * outputs; ++entry) {
      const size_t place = entry % outputs * inputs / outputs + entry / outputs;
      places_.push_back(static_cast<int32_t>(std::min(place, inputs - 1)));
      weights_.push_back(static_cast<float>(random() % 5) / 4);
    }
    filter = {inputs, taps > 0 ? outputs : inputs, taps, places_.data(), weights_.data()};
  }

  // Filters the middle axis of [outer, inputs, inner].
  std::vector<float> naive(const std::vector<float>& x, size_t inner) const {
    if (filter.taps == 0) return x;
    std::vector<float> y(x.size() / filter.inputs * filter.outputs);
    for (size_t i = 0; i < y.size(); ++i) {
      const size_t first = i / inner / filter.outputs * filter.inputs;
      for (size_t entry = i / inner % filter.outputs; entry < places_.size();
           entry += filter.outputs) {
        y[i] += weights_[entry] * x[(first + places_[entry]) * inner + i % inner];
      }
    }
    return y;
  }

  AxisFilter filter;

 private:
  std::vector<int32_t> places_;
  std::vector<float> weights_;
};

// Sums of quarters are exact, so results are equal in any order.
void expect_as_naive(const RandomFilter& rows, const RandomFilter& columns, size_t inner) {
  constexpr size_t kOuter = 3;
  std::vector<float> x(kOuter * rows.filter.inputs * columns.filter.inputs * inner);
  std::minstd_rand random(1);
  for (float& value : x) value = static_cast<float>(random() % 64);
  std::vector<float> expected = rows.naive(columns.naive(x, inner), columns.filter.outputs * inner);
  x.resize(x.size() + Buffer::kSlack / sizeof(float));
  expected.resize(expected.size() + 16, -1);
  std::vector<float> y(expected.size(), -1);
  ThreadPool threads(2);
  Workspace workspace(threads);
  resample(kOuter, rows.filter, columns.filter, inner, x.data(), y.data(), workspace);
  EXPECT_TRUE(y == expected) << rows.filter.taps << " by " << columns.filter.taps << " taps, "
                             << columns.filter.outputs << " columns of " << inner;
}

TEST(Resample, BlendsRowsAndPixelsUnderAtAndOverEachVector) {
  for (const size_t taps : {2, 4, 6}) {
    for (const size_t width : {1, 3, 4, 5, 8, 17, 40}) {
      for (const size_t inner : {1, 2, 3, 4, 5, 16, 19}) {
        expect_as_naive({5, 11, taps}, {9, width, taps}, inner);
        expect_as_naive({11, 3, taps}, {width, width, 0}, inner);
        expect_as_naive({2, 2, 0}, {30, width, taps}, inner);
      }
    }
  }
}

}  // namespace
}  // namespace onnxlet

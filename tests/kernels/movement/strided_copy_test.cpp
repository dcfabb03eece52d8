#include "kernels/movement/strided_copy.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

namespace onnxlet {
namespace {

// The whole target is compared, so a write outside the box fails too.
void expect_as_naive(size_t size, const Shape& box, const Shape& from, const Shape& to) {
  int64_t first = 0;
  int64_t source_count = 1;
  int64_t target_count = 8;
  for (size_t axis = 0; axis < box.size(); ++axis) {
    const int64_t steps = std::max<int64_t>(box[axis] - 1, 0);
    first -= steps * std::min<int64_t>(from[axis], 0);
    source_count += steps * std::abs(from[axis]);
    target_count += steps * to[axis];
  }
  std::minstd_rand random(1);
  std::vector<uint8_t> source(source_count * size);
  for (uint8_t& byte : source) byte = random() >> 8;
  std::vector<uint8_t> expected(target_count * size, 0xee);
  std::vector<uint8_t> actual = expected;
  for (size_t i = 0; i < box.count(); ++i) {
    int64_t read = first;
    int64_t written = 0;
    for (size_t axis = box.size(), rest = i; axis-- > 0; rest /= box[axis]) {
      const auto index = static_cast<int64_t>(rest % box[axis]);
      read += index * from[axis];
      written += index * to[axis];
    }
    std::memcpy(&expected[written * size], &source[read * size], size);
  }
  ThreadPool threads(2);
  Workspace workspace(threads);
  StridedCopy(size, box, from, to)(&source[first * size], actual.data(), workspace);
  EXPECT_TRUE(actual == expected) << size << " bytes, box " << testing::PrintToString(box.strides())
                                  << ", " << box.count() << " elements";
}

TEST(StridedCopy, TransposesPlanesUnderAtAndOverEachTile) {
  for (const size_t size : {1, 2, 4, 8, 16}) {
    for (const int64_t rows : {1, 2, 3, 4, 5, 8, 33, 261}) {
      for (const int64_t columns : {1, 2, 3, 4, 7, 31, 32, 33}) {
        expect_as_naive(size, {2, rows, columns}, {rows * columns, 1, rows},
                        {rows * columns, columns, 1});
      }
    }
  }
}

TEST(StridedCopy, InterleavesAndSeparatesPlanesLongerThanATile) {
  for (const int64_t planes : {2, 3}) {
    expect_as_naive(4, {9001, planes}, {1, 9001}, {planes, 1});
    expect_as_naive(4, {planes, 9001}, {1, planes}, {9001, 1});
  }
}

TEST(StridedCopy, CopiesAndFillsRunsOfEveryLength) {
  for (const size_t size : {1, 2, 4, 8, 12}) {
    for (const int64_t length : {0, 1, 2, 3, 5, 8, 15, 16, 17, 32, 33, 65, 512, 513, 33000}) {
      expect_as_naive(size, {3, length}, {length + 1, 1}, {length + 2, 1});
      expect_as_naive(size, {3, length}, {2 * length + 1, 2}, {length + 2, 1});
      expect_as_naive(size, {3, length}, {1, 0}, {length + 2, 1});
    }
  }
}

TEST(StridedCopy, FollowsRandomPermutedReversedAndBroadcastStrides) {
  std::minstd_rand random(7);
  for (int trial = 0; trial < 600; ++trial) {
    Shape source;
    Shape order;
    for (size_t axis = 0, rank = random() % 6; axis < rank; ++axis) {
      source.push_back(1 + random() % 6);
      order.insert(random() % (axis + 1), static_cast<int64_t>(axis));
    }
    const Shape box = source.permuted(order);
    Shape from = source.strides().permuted(order);
    constexpr int64_t kFactors[] = {1, 1, 1, 1, 1, 2, -1, 0};
    for (int64_t& stride : from) stride *= kFactors[random() % 8];
    expect_as_naive(size_t{1} << random() % 4, box, from, box.strides());
  }
}

}  // namespace
}  // namespace onnxlet

#include "kernels/attention/attention.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "core/tensor.h"

namespace onnxlet {
namespace {

// Two batch entries of random operands, and a check of the kernel against the formula in doubles.
class Problem {
 public:
  Problem(size_t queries, size_t keys, size_t depth, size_t value_depth, size_t group = 1,
          bool is_transposed = false) {
    a = {.batches = 2,
         .heads = 2 * group,
         .group = group,
         .queries = queries,
         .keys = keys,
         .depth = depth,
         .value_depth = value_depth,
         .query = random(2 * group, queries, depth),
         .key = random(2, keys, depth, is_transposed),
         .value = random(2, keys, value_depth, is_transposed),
         .result = random(2 * group, queries, value_depth),
         .scale = 0.7,
         .masks = {}};
  }

  Heads random(size_t heads, size_t rows, size_t columns, bool is_transposed = false) {
    Tensor& tensor = tensors_.emplace_back(DType::Float32,
                                           Shape{static_cast<int64_t>(2 * heads * rows * columns)});
    for (float& element : tensor.elements<float>()) element = normal_(engine_);
    return {tensor.raw(), heads * rows * columns, rows * columns, is_transposed ? 1 : columns,
            is_transposed ? rows : 1};
  }

  void check(size_t thread_count = 1) const {
    ThreadPool threads(thread_count);
    Workspace workspace(threads);
    attend(a, workspace);
    for (size_t row = 0; row < a.batches * a.heads * a.queries; ++row) {
      const size_t batch = row / a.queries / a.heads;
      const size_t head = row / a.queries % a.heads;
      const std::vector<double> expected = formula(batch, head, row % a.queries);
      for (size_t i = 0; i < a.value_depth; ++i) {
        ASSERT_NEAR(element(a.result, batch, head, row % a.queries, i), expected[i], 2e-5)
            << a.queries << " queries, " << a.keys << " keys, depth " << a.depth << ", row " << row;
      }
    }
  }

  Attention a;

 private:
  static double element(const Heads& heads, size_t batch, size_t head, size_t row, size_t column) {
    return heads.at<float>(batch, head, row)[column * heads.column];
  }

  double score(size_t batch, size_t head, size_t query, size_t key) const {
    const KeyExtent extent = a.extents ? a.extents[batch] : KeyExtent{INT32_MAX, 0};
    const int64_t ahead = static_cast<int64_t>(key) - static_cast<int64_t>(query) - extent.offset;
    if (key >= extent.length || ahead > a.right || -ahead > a.left) return -INFINITY;
    double sum = 0;
    for (size_t i = 0; i < a.depth; ++i) {
      sum +=
          element(a.query, batch, head, query, i) * element(a.key, batch, head / a.group, key, i);
    }
    sum = a.softcap > 0 ? a.softcap * std::tanh(sum * a.scale / a.softcap) : sum * a.scale;
    for (const auto& [mask, is_boolean, fill] : a.masks) {
      if (!mask.data) continue;
      if (!is_boolean) sum += element(mask, batch, head, query, key);
      if (is_boolean && !mask.at<bool>(batch, head, query)[key * mask.column]) sum = fill;
    }
    return sum;
  }

  std::vector<double> formula(size_t batch, size_t head, size_t query) const {
    std::vector<double> result(a.value_depth);
    double sum = a.sinks ? std::exp(a.sinks[head]) : 0;
    for (size_t key = 0; key < a.keys; ++key) {
      const double weight = std::exp(score(batch, head, query, key));
      sum += weight;
      for (size_t i = 0; i < a.value_depth && weight > 0; ++i) {
        result[i] += weight * element(a.value, batch, head / a.group, key, i);
      }
    }
    for (double& each : result) each = sum > 0 ? each / sum : 0;
    return result;
  }

  std::vector<Tensor> tensors_;
  std::minstd_rand engine_{1};
  std::normal_distribution<float> normal_;
};

TEST(Attention, SizesUnderAtAndOverEachTile) {
  for (const size_t queries : {1, 3, 4, 7, 8, 9, 129}) {
    for (const size_t keys : {0, 1, 4, 5, 64, 65, 128, 131}) {
      Problem(queries, keys, 1 + (queries + keys) % 9, 1 + keys % 11).check();
    }
  }
}

TEST(Attention, GroupsOfHeadsAndTransposedOperands) {
  for (const size_t queries : {1, 2, 10}) {
    for (const size_t group : {1, 3, 5}) {
      for (const bool is_transposed : {false, true}) {
        Problem(queries, 70, 12, 16, group, is_transposed).check(2);
      }
    }
  }
}

TEST(Attention, WindowsHideKeysAndEmptyRowsGiveZeros) {
  for (const size_t queries : {2, 140}) {
    for (const int32_t left : {0, 5, 130, Attention::kUnbounded}) {
      for (const int32_t right : {0, 3, Attention::kUnbounded}) {
        Problem problem(queries, 200, 4, 5);
        const KeyExtent extents[] = {{200, 60}, {131, -3}};
        problem.a.extents = extents;
        problem.a.left = left;
        problem.a.right = right;
        problem.a.guard = Attention::Guard::MaskedRows;
        problem.check();
      }
    }
  }
}

TEST(Attention, KeysPastAnEntrysLengthAreNotRead) {
  for (const size_t queries : {1, 9}) {
    Problem problem(queries, 20, 8, 8);
    const KeyExtent extents[] = {{13, 0}, {20, 0}};
    problem.a.extents = extents;
    std::fill_n(problem.a.key.at<float>(0, 0, 13), 7 * 8, NAN);
    std::fill_n(problem.a.value.at<float>(0, 0, 13), 7 * 8, NAN);
    problem.check();
  }
}

TEST(Attention, SoftcapMasksAndSinks) {
  for (const size_t queries : {2, 11}) {
    for (const bool is_transposed : {false, true}) {
      constexpr size_t kKeys = 133;
      Problem problem(queries, kKeys, 6, 6);
      Tensor flags(DType::Bool, {static_cast<int64_t>(queries * kKeys)});
      for (size_t i = 0; i < flags.size(); ++i) flags.data<bool>()[i] = i * i % 7 < 2;
      const float sinks[] = {2, -INFINITY};
      problem.a.softcap = 3;
      problem.a.sinks = sinks;
      problem.a.masks[0].elements = problem.random(2, queries, kKeys, is_transposed);
      problem.a.masks[1] = {
          {flags.raw(), 0, 0, is_transposed ? 1 : kKeys, is_transposed ? queries : 1}, true, -1.5F};
      problem.check();
    }
  }
}

}  // namespace
}  // namespace onnxlet

#include "kernels/gemm/gemm.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "kernels/gemm/microkernel.h"

namespace onnxlet {
namespace {

constexpr float kUntouched = 1234;

// Small whole numbers, whose sums are exact in any order.
Buffer whole_numbers(size_t count, unsigned seed) {
  Buffer buffer(count * sizeof(float));
  std::minstd_rand random(seed);
  std::generate_n(buffer.data<float>(), count,
                  [&] { return static_cast<float>(random() % 15) - 7; });
  return buffer;
}

// A and C have gaps between their rows.
struct Product {
  size_t rows;
  size_t depth;
  size_t columns;
  bool is_transposed = false;
  size_t a_stride = depth + 1;
  size_t c_stride = columns + 3;
  Buffer a = whole_numbers(rows * a_stride, 1);
  Buffer b = whole_numbers(depth * columns, 2);
  Buffer bias = whole_numbers(columns, 3);
  Buffer residual = whole_numbers(rows * c_stride, 4);

  Rows<const float> left() const { return {a.data<float>(), a_stride}; }
  StridedMatrix right() const {
    return {b.data<float>(), depth, columns, is_transposed ? 1 : columns,
            is_transposed ? depth : 1};
  }
  Epilogue full_epilogue(Activation activation) const {
    return {0.5F, bias.data<float>(), {residual.data<float>(), c_stride}, activation};
  }

  std::vector<float> blank() const { return std::vector<float>(rows * c_stride + 8, kUntouched); }

  std::vector<float> naive(const Epilogue& epilogue) const {
    std::vector<float> c = blank();
    const StridedMatrix matrix = right();
    for (size_t i = 0; i < rows; ++i) {
      for (size_t j = 0; j < columns; ++j) {
        float sum = 0;
        for (size_t k = 0; k < depth; ++k) {
          sum += left().data[i * a_stride + k] *
                 matrix.data[k * matrix.depth_stride + j * matrix.column_stride];
        }
        sum *= epilogue.scale;
        if (epilogue.bias) sum += epilogue.bias[j];
        if (epilogue.residual.data) sum += epilogue.residual.data[i * c_stride + j];
        activate(epilogue.activation, &sum, &c[i * c_stride + j], 1);
      }
    }
    return c;
  }

  std::vector<float> packed(const Epilogue& epilogue, size_t threads = 1) const {
    ThreadPool pool(threads);
    Workspace workspace(pool);
    std::vector<float> c = blank();
    gemm(rows, left(), PackedMatrix(right()).panels(), {c.data(), c_stride}, epilogue, workspace);
    return c;
  }
};

std::ostream& operator<<(std::ostream& stream, const Product& product) {
  return stream << product.rows << " x " << product.depth << " x " << product.columns;
}

TEST(Gemm, CoversSizesUnderAtAndOverEachTile) {
  for (size_t rows = 0; rows <= 14; ++rows) {
    for (const size_t depth : {0, 1, 2, 3, 4, 5, 8, 9}) {
      for (const size_t columns : {0, 1, 3, 4, 5, 7, 8, 9, 16, 17, 31, 32, 33}) {
        const Product product{rows, depth, columns, (rows + depth) % 2 == 0};
        ASSERT_EQ(product.packed({}), product.naive({})) << product;
      }
    }
  }
}

TEST(Gemm, AppliesEachEpilogueInEveryKindOfTile) {
  using enum Activation::Kind;
  for (const Activation activation :
       {Activation{}, Activation{Relu}, Activation{Clip, -3, 20}, Activation{LeakyRelu, 0.25F}}) {
    for (const size_t rows : {1, 2, 7, 95, 96, 97, 385}) {
      for (const size_t columns : {2, 6, 8, 21}) {
        const Product product{rows, 5, columns};
        const Epilogue epilogue = product.full_epilogue(activation);
        ASSERT_EQ(product.packed(epilogue), product.naive(epilogue)) << product;
      }
    }
  }
}

TEST(Gemm, AccumulatesIntoItsOutput) {
  for (const size_t rows : {1, 13}) {
    for (const size_t columns : {3, 19}) {
      const Product product{rows, 6, columns};
      std::vector<float> c = product.blank();
      const std::vector<float> expected = product.naive({.residual = {c.data(), product.c_stride}});
      gemm(rows, product.left(), PackedMatrix(product.right()).panels(),
           {c.data(), product.c_stride}, {.residual = {c.data(), product.c_stride}});
      ASSERT_EQ(c, expected) << product;
    }
  }
}

TEST(Gemm, ReadsAnUnpackedMatrixInEitherOrder) {
  for (const bool is_transposed : {false, true}) {
    for (size_t rows = 1; rows <= kMostUnpackedRows + 1; ++rows) {
      for (const size_t depth : {0, 1, 3, 4, 7}) {
        for (const size_t columns : {1, 7, 8, 9, 32, 40, 41}) {
          const Product product{rows, depth, columns, is_transposed};
          const Epilogue epilogue = product.full_epilogue({Activation::Kind::Relu});
          const Buffer scratch(packed_size(depth, columns) * sizeof(float));
          std::vector<float> c = product.blank();
          gemm(rows, product.left(), product.right(), {c.data(), product.c_stride}, epilogue,
               scratch.data<float>());
          ASSERT_EQ(c, product.naive(epilogue)) << product;
        }
      }
    }
  }
}

TEST(Gemm, SplitsLargeProductsIntoBlocks) {
  for (const Product& product :
       {Product{1, 2000, 99}, Product{13, 1600, 50}, Product{700, 40, 18}}) {
    const Epilogue epilogue = product.full_epilogue({});
    for (const size_t threads : {1, 3}) {
      ASSERT_EQ(product.packed(epilogue, threads), product.naive(epilogue)) << product;
    }
  }
}

TEST(Gemm, RoundsAlikeOnAnyNumberOfThreads) {
  for (const Product& product :
       {Product{25, 900, 70}, Product{613, 300, 3}, Product{601, 70, 20}}) {
    float* a = product.a.data<float>();
    for (size_t i = 0; i < product.rows * product.a_stride; ++i) a[i] /= 7;
    const Epilogue epilogue = product.full_epilogue({Activation::Kind::Gelu});
    for (const size_t threads : {2, 3, 4}) {
      ASSERT_EQ(product.packed(epilogue, threads), product.packed(epilogue)) << product;
    }
  }
}

TEST(Gemm, WideTilesRoundAsNarrowOnesDo) {
  for (const size_t rows : {2, 6, 7, 12, 19}) {
    for (const size_t columns : {8, 12, 16, 24, 33, 48}) {
      const Product product{rows, 37, columns};
      for (size_t i = 0; i < product.depth * columns; ++i) product.b.data<float>()[i] /= 7;
      const Epilogue epilogue = product.full_epilogue({Activation::Kind::Clip, -20, 30});
      std::vector<const float*> starts;
      for (size_t i = 0; i < rows; ++i)
        starts.push_back(product.left().data + i * product.a_stride);
      std::vector<float> c = product.blank();
      multiply_tiles(rows, {starts.data(), 1, product.depth},
                     PackedMatrix(product.right()).panels(), {c.data(), product.c_stride}, epilogue,
                     true);
      ASSERT_EQ(c, product.packed(epilogue)) << product;
    }
  }
}

}  // namespace
}  // namespace onnxlet

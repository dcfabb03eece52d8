// MatMul and its kin on the CPU.
#include "ops/linear/matmul.h"

#include <algorithm>
#include <cmath>

#include "kernels/gemm/blocking.h"
#include "kernels/gemm/gemm.h"
#include "kernels/gemm/half_gemm.h"
#include "kernels/movement/strided_copy.h"
#include "ops/elementwise/elementwise.h"
#include "ops/linear/matmul_description.h"
#include "ops/linear/run_product.h"

namespace onnxlet {
namespace {

// A constant B, in one form or the other.
struct Weights {
  std::optional<HalfMatrix> halves;
  PackedMatrix floats;
};

Tensor turned(const RunCall& call, const Tensor& x, Turn turn) {
  if (!turn.matrix && !turn.batch) return x;
  Tensor result = call.temporary(x.type(), turn.of(x.shape()));
  StridedCopy::transpose(size_of(x.type()), x.shape(), turn.order(x.rank()))(x.raw(), result.raw(),
                                                                             call.workspace());
  return result;
}

// For float64, and for integers, which wrap.
template <class T>
void multiply_plainly(size_t rows, size_t depth, size_t columns, const void* a, const void* b,
                      void* c) {
  const T* factors = static_cast<const T*>(a);
  for (T *sums = static_cast<T*>(c), *end = sums + rows * columns; sums != end; sums += columns) {
    std::fill_n(sums, columns, T{});
    const T* terms = static_cast<const T*>(b);
    for (size_t k = 0; k < depth; ++k) {
      const T factor = *factors++;
      for (size_t column = 0; column < columns; ++column) sums[column] += factor * *terms++;
    }
  }
}

class MatMul final : public MatMulDescription {
 public:
  explicit MatMul(bool transposes_b) : MatMulDescription(transposes_b) {}

  MatMul(NodeReader& node, Form form) : MatMulDescription(node, form) {
    const Tensor* b = node.constant(1);
    if (!b || b->rank() < 2 || b->size() == 0 || b->shape().count(0, b->rank() - 2) != 1 ||
        !is_in(b->type(), kHalves | types(DType::Float32)) || b_turn_.batch) {
      return;
    }
    const auto pack = [&](const Tensor& weights) {
      const Shape shape = b_turn_.of(weights.shape());
      depth_ = static_cast<size_t>(shape[shape.size() - 2]);
      columns_ = static_cast<size_t>(shape.back());
      const Tensor floats = converted(weights, DType::Float32);
      Weights result{HalfMatrix::of(strided(floats.data<float>())), {}};
      if (!result.halves) result.floats = PackedMatrix(strided(floats.data<float>()));
      return result;
    };
    packed_ = node.pack<Weights>(1, b_turn_.matrix ? "B transposed" : "B", pack);
  }

  void reshape(ReshapeCall& call) override {
    MatMulDescription::reshape(call);
    call.allow_in_place(FusedTail::kResidual);
  }

  void run(RunCall& call) override {
    if (call.type(0) != DType::Float32) {
      run_plainly(call);
      return;
    }
    Tensor c = adds_c(call) ? call.input(2) : Tensor();
    if (c.has_data() && beta_ != 1) {
      c = combined(call, BinaryKind::Mul, c, filled_scalar(call, c.type(), beta_));
    }
    const bool is_bias = c.rank() > 0 && c.size() == columns_ && c.dim(-1) == columns_;
    const auto product = [&](Tensor& y, const float* residual, Activation activation) {
      const float* bias = is_bias ? c.data<float>() : nullptr;
      multiply(call, y.data<float>(), {alpha_, bias, {residual, columns_}, activation});
    };
    run_product(call, tail_, product, c.has_data() && !is_bias ? &c : nullptr);
  }

  const char* kernel() const override {
    return !packed_ ? "unpacked" : packed_->halves ? "packed in 16 bits" : "packed";
  }

 private:
  StridedMatrix strided(const float* b) const {
    if (b_turn_.matrix) return {b, depth_, columns_, 1, depth_};
    return {b, depth_, columns_, columns_, 1};
  }

  void multiply(RunCall& call, float* y, const Epilogue& epilogue) const {
    Workspace& workspace = call.workspace();
    const Tensor turned_a = turned(call, call.input(0), a_turn_);
    const float* a = turned_a.data<float>();
    if (packed_ && packed_->halves) {
      packed_->halves->multiply(rows_, {a, depth_}, {y, columns_}, epilogue, workspace);
      return;
    }
    if (packed_) {
      gemm(rows_, {a, depth_}, packed_->floats.panels(), {y, columns_}, epilogue, workspace);
      return;
    }
    const Tensor turned_b = turned(call, call.input(1), {false, b_turn_.batch});
    const float* b = turned_b.data<float>();
    const size_t count = batch_.count();
    const size_t threads = count > 1 ? workspace.threads() : 1;
    const uint64_t size = packed_size(depth_, columns_);
    const Buffer scratch = workspace.borrow(threads * size * sizeof(float));
    if (count == 1 && rows_ > kMostUnpackedRows) {
      const Panels panels = pack_panels(strided(b), scratch.data<float>());
      gemm(rows_, {a, depth_}, panels, {y, columns_}, epilogue, workspace);
      return;
    }
    const auto task = [&](size_t begin, size_t end, size_t thread) {
      for (size_t i = begin; i < end; ++i) {
        const auto [a_offset, b_offset] = offsets(i);
        Epilogue here = epilogue;
        if (here.residual.data) here.residual.data += i * rows_ * columns_;
        gemm(rows_, {a + a_offset, depth_}, strided(b + b_offset),
             {y + i * rows_ * columns_, columns_}, here,
             scratch.data<float>() + thread % threads * static_cast<size_t>(size));
      }
    };
    const uint64_t work = (rows_ + uint64_t{4}) * (depth_ + 4) * columns_;
    workspace.parallel_ranges(count, static_cast<size_t>(kLeastTaskWork / work + 1), task);
  }

  void run_plainly(RunCall& call) const {
    const DType type = call.type(0) == DType::Float64 ? DType::Float64 : DType::Int64;
    const Tensor a = call.converted(turned(call, call.input(0), a_turn_), type);
    const Tensor b = call.converted(turned(call, call.input(1), b_turn_), type);
    Tensor& y = call.output();
    Tensor sum = call.temporary(type, y.shape());
    const auto multiply =
        type == DType::Float64 ? multiply_plainly<double> : multiply_plainly<uint64_t>;
    for (size_t i = 0; i < batch_.count(); ++i) {
      const auto [a_offset, b_offset] = offsets(i);
      multiply(rows_, depth_, columns_, a.raw() + a_offset * 8, b.raw() + b_offset * 8,
               sum.raw() + i * rows_ * columns_ * 8);
    }
    // Integers stay exact unless a factor is a fraction.
    const auto is_whole = [](float factor) { return std::trunc(factor) == factor; };
    const DType wide = is_whole(alpha_) && is_whole(beta_) ? type : DType::Float64;
    const auto scaled = [&](const Tensor& x, float factor) {
      const Tensor exact = call.converted(x, wide == type ? type : y.type());
      return combined(call, BinaryKind::Mul, call.converted(exact, wide),
                      filled_scalar(call, wide, factor));
    };
    sum = scaled(sum, alpha_);
    if (adds_c(call)) combine(call, BinaryKind::Add, sum, scaled(call.input(2), beta_), sum);
    convert_elements(wide, sum.raw(), y.type(), y.raw(), y.size());
  }

  std::shared_ptr<const Weights> packed_;
};

using enum MatMul::Form;

constexpr Traits kTraits = kHalfAsFloat | kWidens;

constexpr OpRow kRows[] = {
    {"Gemm", {1}, {2, 3}, MatMul::kTypes, make<MatMul, Gemm>, kTraits},
    {"MatMul", {1}, {2, 2}, MatMul::kTypes, make<MatMul, Standard>, kTraits},
    {"com.microsoft.FusedMatMul", {1}, {2, 2}, kFloats, make<MatMul, Microsoft>, kTraits},
    {"onnxlet.MatMul",
     {1},
     {2, 4},
     types(DType::Float32),
     make<MatMul, WithEpilogue>,
     kExtendsStandard},
};

}  // namespace

Tensor matmul(const RunCall& call, const Tensor& a, const Tensor& b, bool transposes_b) {
  MatMul op(transposes_b);
  Value values[] = {a, b, {}};
  Value* const inputs[] = {&values[0], &values[1]};
  Value* const outputs[] = {&values[2]};
  Declaration product;
  ReshapeCall reshaping(inputs, {&product, 1});
  op.reshape(reshaping);
  RunCall running(inputs, 0, outputs, call.workspace());
  running.allocate(0, a.type(), product.placeholder.shape());
  op.run(running);
  return running.output();
}

OpRows matmul_ops() { return kRows; }

}  // namespace onnxlet

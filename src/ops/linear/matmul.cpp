// MatMul, Gemm, and onnxruntime's FusedMatMul and FusedGemm.
//
// On float32, passes may make a MatMul y = activation(scale * a b + bias + residual), with the bias
// as input 2, the residual as input 3, `$scale`, `$transpose_b` and `$activation`. A bias that is
// not [N] must broadcast to the product.
#include "ops/linear/matmul.h"

#include <algorithm>
#include <cmath>

#include "kernels/gemm/blocking.h"
#include "kernels/gemm/gemm.h"
#include "kernels/gemm/half_gemm.h"
#include "kernels/movement/strided_copy.h"
#include "ops/linear/activation_attribute.h"
#include "ops/elementwise/elementwise.h"
#include "ops/linear/fused_tail.h"

namespace onnxlet {
namespace {

// How an operand is turned before it is multiplied. A vector stays as it is.
struct Turn {
  // Axis i of the turned operand is axis order[i] of the given one.
  Shape order(size_t rank) const {
    Shape axes;
    for (size_t axis = 0; axis < rank; ++axis) axes.push_back(static_cast<int64_t>(axis));
    if (rank < 2) return axes;
    if (batch) {
      axes.erase(0);
      axes.insert(rank - 2, 0);
    }
    if (matrix) std::swap(axes[rank - 2], axes[rank - 1]);
    return axes;
  }
  Shape of(const Shape& shape) const { return shape.permuted(order(shape.size())); }

  bool matrix = false;
  bool batch = false;  // the first axis goes behind the batch axes
};

struct Settings {
  Turn a;
  Turn b;
  float alpha = 1;
  float beta = 1;
  Activation activation;
  bool is_gemm = false;
};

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

class MatMul : public Op {
 public:
  explicit MatMul(const Settings& settings) : settings_(settings), tail_(settings.activation) {}

  MatMul(NodeReader& node, const Settings& settings) : MatMul(settings) {
    const Tensor* b = node.constant(1);
    if (!b || b->rank() < 2 || b->size() == 0 || b->shape().count(0, b->rank() - 2) != 1 ||
        !is_in(b->type(), kHalves | types(DType::Float32)) || settings.b.batch) {
      return;
    }
    const auto pack = [&](const Tensor& weights) {
      const Shape shape = settings.b.of(weights.shape());
      depth_ = static_cast<size_t>(shape[shape.size() - 2]);
      columns_ = static_cast<size_t>(shape.back());
      const Tensor floats = converted(weights, DType::Float32);
      Weights result{HalfMatrix::of(strided(floats.data<float>())), {}};
      if (!result.halves) result.floats = PackedMatrix(strided(floats.data<float>()));
      return result;
    };
    packed_ = node.pack<Weights>(1, settings.b.matrix ? "B transposed" : "B", pack);
  }

  void reshape(ReshapeCall& call) override {
    if (settings_.is_gemm) {
      call.require_rank(0, 2);
      call.require_rank(1, 2);
    }
    auto [a, b, batch, product] =
        ProductShapes(settings_.a.of(call.shape(0)), settings_.b.of(call.shape(1)));
    rows_ = static_cast<size_t>(a[a.size() - 2]);
    depth_ = static_cast<size_t>(a.back());
    columns_ = static_cast<size_t>(b.back());
    a_size_ = rows_ * depth_;
    a = a.slice(0, a.size() - 2);
    b = b.slice(0, b.size() - 2);
    batch_ = batch;
    tail_.declare(call, product);
    call.allow_in_place(FusedTail::kResidual);
    if (call.has(2)) {
      require(broadcast(call.shape(2), product) == product,
              "C has shape {}, which does not broadcast to the product's {}", call.shape(2),
              product);
    }

    a_steps_ = broadcast_strides(a, batch_);
    b_steps_ = broadcast_strides(b, batch_);
    // Matrices of A that meet the same B are one tall matrix.
    for (; !batch_.empty() && (b.empty() || b.back() == 1); batch_.erase(batch_.size() - 1)) {
      rows_ *= static_cast<size_t>(batch_.back());
      if (!b.empty()) b.erase(b.size() - 1);
    }
  }

  void run(RunCall& call) override {
    if (call.type(0) != DType::Float32) {
      run_plainly(call);
      return;
    }
    Tensor c = adds_c(call) ? call.input(2) : Tensor();
    if (c.has_data() && settings_.beta != 1) {
      c = combined(call, BinaryKind::Mul, c, filled_scalar(call, c.type(), settings_.beta));
    }
    const bool is_bias = c.rank() > 0 && c.size() == columns_ && c.dim(-1) == columns_;
    const auto product = [&](Tensor& y, const float* residual, Activation activation) {
      const float* bias = is_bias ? c.data<float>() : nullptr;
      multiply(call, y.data<float>(), {settings_.alpha, bias, {residual, columns_}, activation});
    };
    tail_.run(call, product, c.has_data() && !is_bias ? &c : nullptr);
  }

  const char* kernel() const override {
    return !packed_ ? "unpacked" : packed_->halves ? "packed in 16 bits" : "packed";
  }

 private:
  bool adds_c(const Call& call) const { return call.has(2) && settings_.beta != 0; }

  StridedMatrix strided(const float* b) const {
    if (settings_.b.matrix) return {b, depth_, columns_, 1, depth_};
    return {b, depth_, columns_, columns_, 1};
  }

  // Where the operands of one product of the batch start.
  std::pair<size_t, size_t> offsets(size_t index) const {
    size_t a = 0;
    size_t b = 0;
    for (size_t axis = batch_.size(); axis-- > 0;) {
      const auto size = static_cast<size_t>(batch_[axis]);
      a += index % size * static_cast<size_t>(a_steps_[axis]);
      b += index % size * static_cast<size_t>(b_steps_[axis]);
      index /= size;
    }
    return {a * a_size_, b * depth_ * columns_};
  }

  void multiply(RunCall& call, float* y, const Epilogue& epilogue) const {
    Workspace& workspace = call.workspace();
    const Tensor turned_a = turned(call, call.input(0), settings_.a);
    const float* a = turned_a.data<float>();
    if (packed_ && packed_->halves) {
      packed_->halves->multiply(rows_, {a, depth_}, {y, columns_}, epilogue, workspace);
      return;
    }
    if (packed_) {
      gemm(rows_, {a, depth_}, packed_->floats.panels(), {y, columns_}, epilogue, workspace);
      return;
    }
    const Tensor turned_b = turned(call, call.input(1), {false, settings_.b.batch});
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
    const Tensor a = call.converted(turned(call, call.input(0), settings_.a), type);
    const Tensor b = call.converted(turned(call, call.input(1), settings_.b), type);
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
    const DType wide =
        is_whole(settings_.alpha) && is_whole(settings_.beta) ? type : DType::Float64;
    const auto scaled = [&](const Tensor& x, float factor) {
      const Tensor exact = call.converted(x, wide == type ? type : y.type());
      return combined(call, BinaryKind::Mul, call.converted(exact, wide),
                      filled_scalar(call, wide, factor));
    };
    sum = scaled(sum, settings_.alpha);
    if (adds_c(call))
      combine(call, BinaryKind::Add, sum, scaled(call.input(2), settings_.beta), sum);
    convert_elements(wide, sum.raw(), y.type(), y.raw(), y.size());
  }

  Settings settings_;
  FusedTail tail_;
  std::shared_ptr<const Weights> packed_;

  size_t rows_ = 0;
  size_t depth_ = 0;
  size_t columns_ = 0;
  size_t a_size_ = 0;  // of one of A's own matrices
  Shape batch_;
  Shape a_steps_;  // in matrices
  Shape b_steps_;
};

Op* make_matmul(NodeReader& node) {
  Settings settings;
  settings.b.matrix = node.flag("$transpose_b");
  settings.alpha = node.real("$scale", 1);
  settings.activation = read_activation(node);
  return new MatMul(node, settings);
}

Settings read_transposes_and_alpha(NodeReader& node) {
  Settings settings;
  settings.a.matrix = node.flag("transA");
  settings.b.matrix = node.flag("transB");
  settings.alpha = node.real("alpha", 1);
  return settings;
}

Op* make_fused_matmul(NodeReader& node) {
  Settings settings = read_transposes_and_alpha(node);
  settings.a.batch = node.flag("transBatchA");
  settings.b.batch = node.flag("transBatchB");
  return new MatMul(node, settings);
}

Op* make_gemm(NodeReader& node) {
  Settings settings = read_transposes_and_alpha(node);
  settings.is_gemm = true;
  settings.beta = node.real("beta", 1);
  // This only permits what later opsets always do.
  if (node.opset() < 7) node.ignore("broadcast");
  return new MatMul(node, settings);
}

// The activation names an operator, whose attributes the node has with a prefix.
std::vector<Edge*> lower_fused_gemm(NodeReader& node, Graph& graph) {
  enum Function : uint8_t {
    None,
    Selu,
    HardSigmoid,
    ScaledTanh,
    ParametricSoftplus,
    LeakyRelu,
    Elu,
    Celu,
    ThresholdedRelu
  };
  const auto function = node.choice<Function>(
      "activation",
      "|Selu|HardSigmoid|ScaledTanh|ParametricSoftplus|LeakyRelu|Elu|Celu|ThresholdedRelu"
      "|Relu|Sigmoid|Softplus|Softsign|Tanh");
  Node& gemm = graph.add_node(node.node(), "Gemm", {node.input(0), node.input(1), node.input(2)});
  for (const char* name : {"transA", "transB"}) gemm.set_integer(name, node.integer(name, 0));
  for (const char* name : {"alpha", "beta"}) gemm.set_real(name, node.real(name, 1));
  Node& last = function == None
                   ? gemm
                   : graph.add_node(node.node(), node.text("activation"), {gemm.output()});
  const auto pass = [&](const char* name, bool applies) {
    node.ignore(name);
    if (applies && node.has(name)) last.set_real(name + sizeof "activation", node.real(name));
  };
  pass("activation_alpha", function != None && function <= ThresholdedRelu);
  pass("activation_beta", function >= HardSigmoid && function <= ParametricSoftplus);
  pass("activation_gamma", function == Selu);
  return {last.output()};
}

constexpr TypeSet kTypes =
    kFloats | types(DType::Int32, DType::Int64, DType::Uint32, DType::Uint64);

constexpr OpRow kRows[] = {
    {"Gemm", {1}, {2, 3}, kTypes, make_gemm, kHalfAsFloat},
    {"MatMul", {1}, {2, 2}, kTypes, make_matmul, kHalfAsFloat},
    {"com.microsoft.FusedGemm", {1}, {2, 3}, kTypes, lower_fused_gemm},
    {"com.microsoft.FusedMatMul", {1}, {2, 2}, kFloats, make_fused_matmul, kHalfAsFloat},
};

}  // namespace

ProductShapes::ProductShapes(const Shape& given_a, const Shape& given_b) : a(given_a), b(given_b) {
  require(!a.empty() && !b.empty(), "a scalar cannot be multiplied as a matrix");
  if (given_a.size() == 1) a.insert(0, 1);
  if (given_b.size() == 1) b.push_back(1);
  require(a.back() == b[b.size() - 2], "A has {} columns, but B has {} rows", a.back(),
          b[b.size() - 2]);
  result = batch = broadcast(a.slice(0, a.size() - 2), b.slice(0, b.size() - 2));
  if (given_a.size() > 1) result.push_back(a[a.size() - 2]);
  if (given_b.size() > 1) result.push_back(b.back());
}

Tensor matmul(const RunCall& call, const Tensor& a, const Tensor& b, bool transposes_b) {
  Settings settings;
  settings.b.matrix = transposes_b;
  MatMul op(settings);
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

#include "ops/elementwise/elementwise.h"

#include <algorithm>
#include <atomic>

#include "core/elements.h"
#include "core/error.h"
#include "kernels/elementwise/convert.h"
#include "ops/elementwise/scalar_math.h"

namespace onnxlet {
namespace {

// Elements that are converted at a time.
constexpr size_t kChunk = 256;

// Shows a part of an array in another type, through a buffer if that takes a conversion.
class Stage {
 public:
  Stage(DType stored, DType working) : stored_(stored), working_(working) {}

  const void* read(const void* array, size_t first, size_t count) {
    const std::byte* source = static_cast<const std::byte*>(array) + first * size_of(stored_);
    if (stored_ == working_) return source;
    convert(stored_, source, working_, buffer_, count);
    return buffer_;
  }

  // Where to write the elements, before `finish` is called.
  void* start(std::byte* array, size_t first) {
    target_ = array + first * size_of(stored_);
    return stored_ == working_ ? target_ : buffer_;
  }

  void finish(size_t count) const {
    if (stored_ != working_) convert(working_, buffer_, stored_, target_, count);
  }

 private:
  DType stored_;
  DType working_;
  std::byte* target_ = nullptr;
  alignas(16) std::byte buffer_[kChunk * sizeof(double) + Buffer::kSlack];
};

void map_chunk(const UnaryFunction& function, DType type, const void* x, void* y, size_t count) {
  if (type == DType::Float32) {
    map_floats(function, static_cast<const float*>(x), static_cast<float*>(y), count);
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    static_cast<int64_t*>(y)[i] = evaluate(function, type, static_cast<const int64_t*>(x)[i]);
  }
}

// Returns whether it divided an integer by zero.
bool combine_chunk(BinaryKind kind, DType type, const void* a, const void* b, void* y,
                   size_t count) {
  bool has_failed = false;
  for (size_t i = 0; i < count; ++i) {
    const int64_t left = static_cast<const int64_t*>(a)[i];
    const int64_t right = static_cast<const int64_t*>(b)[i];
    const int64_t result = evaluate(kind, type, left, right);
    has_failed |= result == 0 && divides_by_zero(kind, type, right);
    static_cast<int64_t*>(y)[i] = result;
  }
  return has_failed;
}

DType common_type(BinaryKind kind, DType a, DType b) {
  if (a == b && binary_loop(kind, a)) return a;
  // Only Pow mixes integers, and the sign of its exponent is what counts.
  if (is_integral(a)) return is_integral(b) ? working_type(b) : DType::Float64;
  return binary_loop(kind, DType::Float32) ? working_type(a) : DType::Float64;
}

Broadcaster::Operand operand(const Tensor& tensor) {
  return {&tensor.shape(), size_of(tensor.type())};
}

}  // namespace

DType working_type(DType type) {
  if (type == DType::Float64 || type == DType::Uint64) return type;
  return is_integral(type) ? DType::Int64 : DType::Float32;
}

Tensor filled_scalar(const RunCall& call, DType type, double value) {
  Tensor scalar = call.temporary(type, {});
  store_double(type, scalar.raw(), 0, value);
  return scalar;
}

void map(const RunCall& call, const UnaryFunction& function, const Tensor& x, Tensor& y) {
  DType working = working_type(x.type());
  if (working == DType::Float32 ? !function.has_vector_loop() : !takes_integers(function.kind)) {
    working = DType::Float64;
  }
  const bool is_direct = x.type() == working && y.type() == working;
  const size_t chunk = is_direct ? kElementsPerTask : kChunk;
  call.workspace().parallel_ranges(
      x.size(), kElementsPerTask, [&](size_t begin, size_t end, size_t) {
        Stage in(x.type(), working);
        Stage out(y.type(), working);
        for (size_t i = begin; i < end; i += chunk) {
          const size_t count = std::min(chunk, end - i);
          map_chunk(function, working, in.read(x.raw(), i, count), out.start(y.raw(), i), count);
          out.finish(count);
        }
      });
}

Tensor mapped(const RunCall& call, const UnaryFunction& function, const Tensor& x) {
  Tensor y = call.temporary(x.type(), x.shape());
  map(call, function, x, y);
  return y;
}

void combine(const RunCall& call, BinaryKind kind, const Broadcaster& broadcaster, const Tensor& a,
             const Tensor& b, Tensor& y) {
  const void* operands[] = {a.raw(), b.raw()};
  std::byte* result = y.raw();
  const DType working = common_type(kind, a.type(), b.type());
  const BinaryLoop loop = binary_loop(kind, working);
  const DType made = loop && is_comparison(kind) ? DType::Bool : working;

  if (loop && a.type() == working && b.type() == working && y.type() == made) {
    const size_t size = size_of(y.type());
    const size_t units = is_bitwise(kind) ? size : 1;
    broadcaster(operands, call.workspace(), [&](const Broadcaster::Block& block) {
      loop(block.operands[0], block.operands[1], result + block.first * size, block.count * units);
    });
    return;
  }

  std::atomic<bool> has_failed = false;
  broadcaster(operands, call.workspace(), [&](const Broadcaster::Block& block) {
    Stage left(a.type(), working);
    Stage right(b.type(), working);
    Stage out(y.type(), made);
    for (size_t i = 0; i < block.count; i += kChunk) {
      const size_t count = std::min(kChunk, block.count - i);
      const void* first = left.read(block.operands[0], i, count);
      const void* second = right.read(block.operands[1], i, count);
      void* target = out.start(result, block.first + i);
      if (loop) {
        loop(first, second, target, count);
      } else if (combine_chunk(kind, working, first, second, target, count)) {
        has_failed = true;
      }
      out.finish(count);
    }
  });
  require(!has_failed, kDivisionByZero);
}

void combine(const RunCall& call, BinaryKind kind, const Tensor& a, const Tensor& b, Tensor& y) {
  const Broadcaster::Operand operands[] = {operand(a), operand(b)};
  combine(call, kind, Broadcaster(y.shape(), operands), a, b, y);
}

Tensor combined(const RunCall& call, BinaryKind kind, const Tensor& a, const Tensor& b) {
  Tensor y = call.temporary(a.type(), broadcast(a.shape(), b.shape()));
  combine(call, kind, a, b, y);
  return y;
}

void scale_and_shift(const RunCall& call, const Tensor& x, const Tensor& factor,
                     const Tensor& offset, Tensor& y) {
  if (types(x.type(), factor.type(), offset.type(), y.type()) != types(DType::Float32)) {
    combine(call, BinaryKind::Mul, x, factor, y);
    combine(call, BinaryKind::Add, y, offset, y);
    return;
  }
  const Broadcaster::Operand operands[] = {operand(x), operand(factor), operand(offset)};
  const void* elements[] = {x.raw(), factor.raw(), offset.raw()};
  auto* result = y.data<float>();
  Broadcaster(y.shape(), operands)(elements, call.workspace(),
                                   [&](const Broadcaster::Block& block) {
                                     multiply_add(block.floats(0), block.floats(1), block.floats(2),
                                                  result + block.first, block.count);
                                   });
}

}  // namespace onnxlet

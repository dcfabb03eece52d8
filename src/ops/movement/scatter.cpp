// ScatterElements (which was Scatter), ScatterND and TensorScatter.
#include <cmath>

#include "kernels/movement/gather.h"
#include "kernels/movement/strided_copy.h"
#include "ops/movement/indices.h"
#include "ops/movement/scatter_description.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

using Reduction = ScatterDescription::Reduction;

double reduce_reals(Reduction reduction, double a, double b) {
  if (reduction == Reduction::Add) return a + b;
  if (reduction == Reduction::Mul) return a * b;
  return std::isnan(b) || (reduction == Reduction::Max ? b > a : b < a) ? b : a;
}

// Sums and products wrap.
uint64_t reduce_integers(Reduction reduction, DType type, uint64_t a, uint64_t b) {
  if (reduction == Reduction::Add) return a + b;
  if (reduction == Reduction::Mul) return a * b;
  const uint64_t sign = type == DType::Uint64 ? 0 : uint64_t{1} << 63;
  return ((b ^ sign) > (a ^ sign)) == (reduction == Reduction::Max) ? b : a;
}

// A sum or a product. `from` and `to` are the places of the real parts.
void reduce_complex(Reduction reduction, DType part, const void* source, size_t from, void* target,
                    size_t to) {
  const double a = load_double(part, target, to);
  const double b = load_double(part, target, to + 1);
  const double c = load_double(part, source, from);
  const double d = load_double(part, source, from + 1);
  store_double(part, target, to, reduction == Reduction::Add ? a + c : a * c - b * d);
  store_double(part, target, to + 1, reduction == Reduction::Add ? b + d : a * d + b * c);
}

// The output is input 0 with some slices changed.
class Scatter : public ScatterDescription {
 protected:
  explicit Scatter(int64_t axis = 0) : ScatterDescription(axis) {}

  void read_reduction(NodeReader& node) {
    if (node.opset() < 16) return;
    // "max" and "min" came with opset 18, but onnxruntime runs them at 16.
    reduction_ = node.choice<Reduction>("reduction", "none|add|mul|max|min");
  }

  void declare(ReshapeCall& call, size_t updates, const Shape& updates_shape) const {
    call.require_same_type(0, updates, updates + 1);
    call.require_shape(updates, updates_shape);
    const TypeSet reducible = kNumbers | kBool | (reduction_ < Reduction::Max ? kComplex : 0);
    if (reduction_ != Reduction::None && !is_in(call.type(0), reducible)) {
      fail(Code::Unsupported, "there is no such reduction for type {}", call.type(0));
    }
    call.declare(0, call.type(0), call.shape(0));
    call.allow_in_place(0);
  }

  // The updates are one slice for each place.
  void scatter(RunCall& call, const Tensor& given, const Tensor& places) const {
    Tensor& output = call.output();
    const Tensor updates = given.raw() == output.raw() ? given.clone() : given;
    if (call.input(0).raw() != output.raw()) {
      copy_rows(1, output.bytes(), call.input(0).raw(), 0, output.raw(), 0, call.workspace());
    }
    if (updates.size() == 0) return;
    const size_t length = updates.size() / places.size();
    if (reduction_ == Reduction::None) {
      scatter_slices(length * size_of(output.type()), places.elements<int32_t>(), updates.raw(),
                     output.raw());
      return;
    }
    size_t first = 0;
    for (const int32_t place : places.elements<int32_t>()) {
      reduce(output.type(), updates.raw(), first, output.raw(), place * length, length);
      first += length;
    }
  }

 private:
  void reduce(DType type, const void* source, size_t from, void* target, size_t to,
              size_t length) const {
    for (const size_t end = to + length; to < end; ++from, ++to) {
      if (type == DType::Float32 && reduction_ == Reduction::Add) {  // as graph networks need it
        static_cast<float*>(target)[to] += static_cast<const float*>(source)[from];
      } else if (is_integral(type)) {
        const uint64_t result = reduce_integers(reduction_, type, load_int(type, target, to),
                                                load_int(type, source, from));
        store_int(type, target, to, static_cast<int64_t>(result));
      } else if (is_in(type, kComplex)) {
        reduce_complex(reduction_, part_of(type), source, 2 * from, target, 2 * to);
      } else {
        const double update = load_double(type, source, from);
        store_double(type, target, to,
                     reduce_reals(reduction_, load_double(type, target, to), update));
      }
    }
  }
};

class ScatterElements final : public Scatter {
 public:
  explicit ScatterElements(NodeReader& node) : Scatter(node.integer("axis", 0)) {
    read_reduction(node);
  }

  void reshape(ReshapeCall& call) override {
    call.require_type(1, kIndexTypes);
    require_element_indices(call.shape(1), call.shape(0),
                            resolve_axis(axis_, call.shape(0).size()));
    declare(call, 2, call.shape(1));
  }

  void run(RunCall& call) override {
    const Shape& data = call.shape(0);
    scatter(call, call.input(2),
            element_places(call, call.input(1), data, resolve_axis(axis_, data.size())));
  }
};

class ScatterND final : public Scatter {
 public:
  explicit ScatterND(NodeReader& node) { read_reduction(node); }

  void reshape(ReshapeCall& call) override {
    call.require_type(1, kIndexTypes);
    declare(call, 2, indexed_slices_shape(call.shape(1), call.shape(0), 0));
  }

  void run(RunCall& call) override {
    const Tensor& indices = call.input(1);
    scatter(call, call.input(2),
            tuple_places(call, indices, call.shape(0).slice(0, indices.dim(-1))));
  }
};

class TensorScatter final : public Scatter {
 public:
  explicit TensorScatter(NodeReader& node) : Scatter(node.integer("axis", -2)) {
    wraps_ = node.choice("mode", "linear|circular") == 1;
  }

  void reshape(ReshapeCall& call) override {
    Shape shape = call.shape(0);
    const size_t axis = resolve_axis(axis_, shape.size());
    require(axis > 0, "axis {} is that of the batch", axis_);
    call.require_rank(1, shape.size());
    shape[axis] = std::min(shape[axis], call.shape(1)[axis]);
    declare(call, 1, shape);
    if (!call.has(2)) return;
    call.require_type(2, types(DType::Int64));
    call.require_shape(2, {shape[0]});
  }

  void run(RunCall& call) override {
    const Shape& update = call.shape(1);
    const size_t axis = resolve_axis(axis_, update.size());
    const int64_t room = call.shape(0)[axis];
    const int64_t length = update[axis];
    Tensor places = call.temporary(DType::Int32, update.slice(0, axis + 1));
    int32_t* next = places.data<int32_t>();
    const size_t per_batch = update.count(1, axis);
    for (size_t row = 0, rows = update.count(0, axis); row < rows; ++row) {
      int64_t start = call.has(2) ? call.input(2).data<int64_t>()[row / per_batch] : 0;
      require(wraps_ || (start >= 0 && start <= room - length),
              "{} steps from write index {} do not fit a cache of {}", length, start, room);
      start = start % room + room;
      for (int64_t step = 0; step < length; ++step) {
        *next++ = static_cast<int32_t>(static_cast<int64_t>(row) * room + (start + step) % room);
      }
    }
    scatter(call, call.input(1), places);
  }
};

constexpr TypeSet kUnpacked = kAnyType & ~kPacked;

constexpr OpRow kRows[] = {
    {"Scatter", {9}, {3, 3}, kUnpacked, make<ScatterElements>},
    {"ScatterElements", {11}, {3, 3}, kUnpacked, make<ScatterElements>, kKeepsShape | kLinearTime},
    {"ScatterND", {11}, {3, 3}, kUnpacked, make<ScatterND>, kKeepsShape | kLinearTime},
    {"TensorScatter", {24}, {2, 3}, kAnyType, make<TensorScatter>, kPackedAsBytes},
};

}  // namespace

OpRows scatter_ops() { return kRows; }

}  // namespace onnxlet

#include "gpu/ops/fold.h"

#include <bit>

namespace onnxlet::gpu {
namespace {

constexpr size_t kThreads = 256;
// With this many threads a GPU is busy, and each may take more terms.
constexpr size_t kEnoughThreads = 1 << 15;
// So many neighbours that read neighbouring words use whole lines of memory.
constexpr size_t kNeighbours = 32;

// How a dispatch shares out [outer, length, inner]: see shaders/fold_teams.wgsl.
struct Teams {
  // A thread takes up to `few` terms, or more where there are enough threads.
  Teams(AxisSplit split, size_t few) : split(split) {
    const size_t lines = split.outer * split.inner;
    const size_t neighbours = std::bit_ceil(std::min(split.inner, kNeighbours));
    size = std::bit_floor(std::clamp<size_t>(split.length / 4, 1, kThreads / neighbours));
    if (split.inner >= kNeighbours && lines >= kEnoughThreads) size = 1;
    const size_t most = lines >= kEnoughThreads / size ? 16 * few : few;
    terms = std::min(divide_up(split.length, size), most);
    pieces = divide_up(split.length, size * terms);
  }

  // The total of each piece of each line.
  DeviceTensor totals(EncodeCall& call) const {
    return call.temporary(DType::Uint64, {static_cast<int64_t>(count())});
  }
  AxisSplit totals_split() const { return {split.outer, pieces, split.inner}; }

  void run(Dispatch& dispatch) const {
    dispatch.set("length", split.length)
        .set("inner", split.inner)
        .set("pieces", pieces)
        .set("teams", count())
        .set("team_size", size)
        .set("terms", terms)
        .groups(divide_up(count(), kThreads / size), kThreads);
  }

  size_t count() const { return split.outer * pieces * split.inner; }

  AxisSplit split;
  size_t size;    // in threads
  size_t terms;   // of each thread
  size_t pieces;  // of each line
};

// The dispatches of one fold. Between them lie totals, and only at its two ends elements.
class Stages {
 public:
  Stages(EncodeCall& call, const Fold& fold, const DeviceTensor& x, const DeviceTensor& y)
      : call_(call), fold_(fold), x_(x), y_(y) {}

  void reduce(const Teams& teams, const DeviceTensor& from, const DeviceTensor& to) const {
    Dispatch dispatch(call_, "reduce");
    bind(dispatch, from, to);
    dispatch.set("divisor", x_.size() / y_.size());
    teams.run(dispatch);
  }

  // Each piece of a long line starts from the total of those before it.
  void scan(AxisSplit split, ScanOrder order, const DeviceTensor& from,
            const DeviceTensor& to) const {
    const Teams teams(split, 16);
    Dispatch dispatch(call_, "scan");
    if (teams.pieces > 1) {
      const DeviceTensor totals = teams.totals(call_);
      const DeviceTensor carries = teams.totals(call_);
      reduce(teams, from, totals);
      scan(teams.totals_split(), {true, order.is_reversed}, totals, carries);
      dispatch.read("carries", carries);
    }
    bind(dispatch, from, to);
    dispatch.set("exclusive", order.is_exclusive).set("reversed", order.is_reversed);
    teams.run(dispatch);
  }

 private:
  void bind(Dispatch& dispatch, const DeviceTensor& from, const DeviceTensor& to) const {
    fold_.set_in(dispatch, x_.type);
    dispatch.read("x", from)
        .write("y", to)
        .define("FIRST", from.buffer == x_.buffer)
        .define("LAST", to.buffer == y_.buffer);
  }

  EncodeCall& call_;
  const Fold& fold_;
  const DeviceTensor& x_;
  const DeviceTensor& y_;
};

// The run of neighbouring axes that has the most elements, which become 1 in `shape`.
AxisSplit take_longest_run(Shape& shape, AxisSet axes) {
  AxisSet run = 0;
  AxisSplit split{shape.count(), 1, 1};
  for (size_t first = 0, last = 0; first < shape.size(); first = ++last) {
    while (last < shape.size() && (has_axis(axes, last) || shape[last] == 1)) ++last;
    if (shape.count(first, last) <= split.length) continue;
    run = axis_range(first, last);
    split = split_at(shape, first, last);
  }
  shape = reduced_shape(shape, run);
  return split;
}

}  // namespace

void define_numbers(Dispatch& dispatch, DType type) {
  dispatch.define("REAL", is_in(type, kFloats))
      .define("SIGNED", is_in(type, kSigned))
      .define("LONG", size_of(type) == 8);
}

void Fold::set_in(Dispatch& dispatch, DType type) const {
  constexpr const char* kJoins[] = {"ADD", "MUL", "MAX", "MIN", "LOG_SUM_EXP", "BEST"};
  const char* integer = size_of(type) == 8 ? "vec2u" : is_in(type, kSigned) ? "i32" : "u32";
  define_numbers(dispatch, type);
  dispatch.define(kJoins[static_cast<size_t>(join)], 1)
      .define("NUMBER", is_in(type, kFloats) ? "f32" : integer)
      .set("term", static_cast<int>(term))
      .set("ending", static_cast<int>(ending))
      .set("largest", takes_largest)
      .set("last", takes_last)
      .set("zero", 0);
}

void reduce(EncodeCall& call, const Fold& fold, const DeviceTensor& x, AxisSet axes,
            const DeviceTensor& y) {
  const Stages stages(call, fold, x, y);
  Shape shape = x.shape;
  AxisSplit split = take_longest_run(shape, axes);
  for (DeviceTensor from = x; from.buffer != y.buffer;) {
    const Teams teams(split, 64);
    const DeviceTensor to = teams.count() == y.size() ? y : teams.totals(call);
    stages.reduce(teams, from, to);
    from = to;
    split = teams.pieces > 1 ? teams.totals_split() : take_longest_run(shape, axes);
  }
}

void scan(EncodeCall& call, const Fold& fold, const DeviceTensor& x, size_t axis, ScanOrder order,
          const DeviceTensor& y) {
  Stages(call, fold, x, y).scan(split_at(x.shape, axis, axis + 1), order, x, y);
}

}  // namespace onnxlet::gpu

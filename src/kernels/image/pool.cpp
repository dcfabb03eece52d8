// Pooling is separable. Each output row first folds its input rows into one, and then folds along
// that, so a k x k window takes 2k steps.
#include "kernels/image/pool.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "kernels/movement/strided_copy.h"
#include "kernels/simd/copy_run.h"

namespace onnxlet {
namespace {

using simd::f32x4;

constexpr int32_t kWidestMargin = 64;  // in pixels

// Byte i of run r of the dense target comes from byte r * run_step + t * tap_step + i of the
// source, for each tap t.
struct Fold {
  size_t taps;
  size_t tap_step;
  size_t runs;
  size_t run_step;
  size_t bytes;
  float divisor;
};

struct Sum {
  using Vector = f32x4;
  ONNXLET_INLINE static f32x4 join(f32x4 a, f32x4 b) { return a + b; }
};

struct MaxOfFloats {
  using Vector = f32x4;
  // All ones is a NaN. This takes three instructions on x86-64, where f32x4.max takes eight.
  ONNXLET_INLINE static f32x4 join(f32x4 a, f32x4 b) {
    return simd::as<f32x4>(simd::as<simd::i32x4>(simd::at_least(a, b)) | (b != b));
  }
};

template <class Bytes>
struct MaxOfBytes {
  using Vector = Bytes;
  ONNXLET_INLINE static Bytes join(Bytes a, Bytes b) { return a < b ? b : a; }
};

template <class Rule, size_t kVectors>
ONNXLET_INLINE void fold_vectors(const Fold& fold, const std::byte* source, std::byte* target) {
  using Vector = Rule::Vector;
  Vector results[kVectors];
  for (size_t i = 0; i < kVectors; ++i) results[i] = simd::load<Vector>(source + 16 * i);
#pragma GCC unroll 1
  for (size_t left = fold.taps - 1; left > 0; --left) {
    source += fold.tap_step;
    for (size_t i = 0; i < kVectors; ++i) {
      results[i] = Rule::join(results[i], simd::load<Vector>(source + 16 * i));
    }
  }
  if constexpr (std::is_same_v<Rule, Sum>) {
    if (fold.divisor != 1) {
      for (Vector& result : results) result /= fold.divisor;
    }
  }
  for (size_t i = 0; i < kVectors; ++i) simd::store(target + 16 * i, results[i]);
}

// A run is at least one vector long. The last vector overlaps the one before it.
template <class Rule>
void fold_runs(const Fold& given, const std::byte* source, std::byte* target) {
  const Fold fold = given;
  for (size_t left = fold.runs; left > 0; --left, source += fold.run_step, target += fold.bytes) {
    size_t i = 0;
#pragma GCC unroll 1
    for (; i + 64 <= fold.bytes; i += 64) fold_vectors<Rule, 4>(fold, source + i, target + i);
#pragma GCC unroll 1
    for (; i < fold.bytes; i += 16) {
      i = std::min(i, fold.bytes - 16);
      fold_vectors<Rule, 1>(fold, source + i, target + i);
    }
  }
}

// Each run is one float, whose taps, at least four, are adjacent and fill the lanes.
template <class Rule>
void fold_lines(const Fold& fold, const std::byte* source, std::byte* target) {
  const size_t rest = fold.taps % 4;
  const size_t bytes = (fold.taps - rest) * 4;
  for (size_t left = fold.runs; left > 0; --left, source += fold.run_step, target += 4) {
    const auto pair = [source](size_t i) {
      return Rule::join(simd::load(source + i), simd::load(source + i + 16));
    };
    f32x4 lanes = simd::load(source);
    size_t i = 16;
#pragma GCC unroll 1
    for (; i + 64 <= bytes; i += 64) lanes = Rule::join(lanes, Rule::join(pair(i), pair(i + 32)));
#pragma GCC unroll 1
    for (; i < bytes; i += 16) lanes = Rule::join(lanes, simd::load(source + i));
    lanes = Rule::join(lanes, __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1));
    lanes = Rule::join(lanes, __builtin_shufflevector(lanes, lanes, 1, 0, 3, 2));
#pragma GCC unroll 1
    for (size_t tap = fold.taps - rest; tap < fold.taps; ++tap) {
      lanes = Rule::join(lanes, simd::splat(simd::load<float>(source + 4 * tap)));
    }
    simd::store(target, lanes[0] / fold.divisor);
  }
}

using FoldLoop = void (*)(const Fold& fold, const std::byte* source, std::byte* target);

struct Method {
  FoldLoop runs;
  FoldLoop lines;
  size_t element_size;
  float of_nothing;  // its first bytes are an empty window's result
};

constexpr Method kSum{fold_runs<Sum>, fold_lines<Sum>, 4, 0};
constexpr Method kMaxOfFloats{fold_runs<MaxOfFloats>, fold_lines<MaxOfFloats>, 4, -INFINITY};
constexpr Method kMaxOfUint8{fold_runs<MaxOfBytes<simd::u8x16>>, nullptr, 1, 0};
constexpr Method kMaxOfInt8{fold_runs<MaxOfBytes<simd::i8x16>>, nullptr, 1,
                            std::bit_cast<float>(0x80808080)};

// Keeps the first `bytes` of every `step`.
void thin_out(const Fold& fold, const std::byte* source, std::byte* target) {
  size_t run = 0;
  if (fold.bytes == 4 && fold.run_step == 8) {
#pragma GCC unroll 1
    for (; run + 4 <= fold.runs; run += 4) {
      const f32x4 low = simd::load(source + 8 * run);
      const f32x4 high = simd::load(source + 8 * run + 16);
      simd::store(target + 4 * run, __builtin_shufflevector(low, high, 0, 2, 4, 6));
    }
  }
#pragma GCC unroll 1
  for (; run < fold.runs; ++run) {
    copy_run(source + run * fold.run_step, target + run * fold.bytes, fold.bytes);
  }
}

// Pools [outer, rows, columns, pixel] over its two middle axes.
struct Pass {
  const Method& method;
  Pooling pooling;
  WindowAxis rows;
  WindowAxis columns;
  size_t pixel;  // in bytes
  // Every tap of the columns in this range reads the input.
  int32_t first_whole = 0;
  int32_t end_of_whole = 0;
  // Bytes of the lowest value on both sides of a folded row. Edges then need no steps of their own.
  size_t margin = 0;

  // `spare` has room for an input row and a vector.
  [[gnu::noinline]] void apply(Fold fold, const std::byte* source, std::byte* target,
                               std::byte* spare) const {
    if (fold.run_step == fold.bytes) fold.bytes *= std::exchange(fold.runs, 1);
    // A stride that is never taken may lead out of the address space.
    if (fold.runs == 1) fold.run_step = 0;
    if (fold.taps == 0) {
      fill_elements(method.element_size, &method.of_nothing, target,
                    fold.runs * fold.bytes / method.element_size);
    } else if (fold.bytes >= 16) {
      method.runs(fold, source, target);
    } else if (method.lines && fold.bytes == 4 && fold.tap_step == 4 && fold.taps >= 4) {
      method.lines(fold, source, target);
    } else {
      // Runs are shorter than a vector, so this also folds what lies between them.
      const size_t span = std::max<size_t>((fold.runs - 1) * fold.run_step + fold.bytes, 16);
      method.runs({fold.taps, fold.tap_step, 1, 0, span, fold.divisor}, source, spare);
      thin_out(fold, spare, target);
    }
  }

  struct Reach {
    size_t first;  // the place that the first tap reads
    size_t taps;
    float count;  // what a mean divides by
  };

  [[gnu::noinline]] Reach reach(const WindowAxis& axis, int32_t index) const {
    const int32_t start = axis.position(index, 0);
    if (start >= 0 && axis.position(index, axis.kernel - 1) < axis.input) {
      return {static_cast<size_t>(start), static_cast<size_t>(axis.kernel),
              pooling == Pooling::Max ? 1 : static_cast<float>(axis.kernel)};
    }
    const auto [first, end] = axis.taps_inside(index);
    if (end <= first) return {0, 0, 1};
    const int32_t count = pooling == Pooling::Max    ? 1
                          : pooling == Pooling::Mean ? end - first
                                                     : taps_with_padding(axis, index);
    return {static_cast<size_t>(axis.position(index, first)), static_cast<size_t>(end - first),
            static_cast<float>(count)};
  }

  void pool_row(int32_t row, const std::byte* plane, std::byte* target, std::byte* folded,
                std::byte* spare) const {
    const size_t pitch = columns.input * pixel;
    const Reach down = reach(rows, row);
    const std::byte* line = plane + down.first * pitch;
    if (down.taps != 1 || margin > 0) {
      apply({down.taps, rows.dilation * pitch, 1, 0, pitch, 1}, line, folded, spare);
      line = folded;
    }
    if (margin > 0) {
      apply({static_cast<size_t>(columns.kernel), columns.dilation * pixel,
             static_cast<size_t>(columns.output), columns.stride * pixel, pixel, 1},
            line - columns.pad_begin * pixel, target, spare);
      return;
    }
    for (int32_t column = 0; column < columns.output;) {
      const Reach across = reach(columns, column);
      const size_t runs = column == first_whole ? std::max(end_of_whole - column, 1) : 1;
      apply({across.taps, columns.dilation * pixel, runs, columns.stride * pixel, pixel,
             down.count * across.count},
            line + across.first * pixel, target + column * pixel, spare);
      column += static_cast<int32_t>(runs);
    }
  }

  // Whether each row of single floats becomes one, as in a global pool.
  bool is_whole_line() const {
    return method.lines && pixel == 4 && rows.input == 1 && rows.output == 1 && rows.kernel == 1 &&
           rows.pad_begin == 0 && columns.output == 1 && columns.kernel >= 4 &&
           columns.dilation == 1 && first_whole == 0 && end_of_whole == 1;
  }

  void run(size_t outer, const std::byte* source, std::byte* target, Workspace& workspace) {
    const int32_t last_start = columns.input - 1 - columns.position(0, columns.kernel - 1);
    first_whole = columns.pad_begin == 0 ? 0 : (columns.pad_begin - 1) / columns.stride + 1;
    end_of_whole = last_start < 0 ? 0 : std::min(last_start / columns.stride + 1, columns.output);
    const size_t pitch = columns.input * pixel;
    const size_t grain = kBytesPerCopyTask / pitch / std::min(rows.kernel, rows.stride);
    if (is_whole_line()) {
      const Reach all = reach(columns, 0);
      workspace.parallel_ranges(outer, grain, [&](size_t begin, size_t end, size_t /*thread*/) {
        method.lines({all.taps, 4, end - begin, pitch, 4, all.count}, source + begin * pitch,
                     target + begin * 4);
      });
      return;
    }
    const int32_t overhang =
        std::max(columns.pad_begin,
                 columns.position(columns.output - 1, columns.kernel - 1) + 1 - columns.input);
    if (pooling == Pooling::Max && pixel < 16 && overhang <= kWidestMargin)
      margin = overhang * pixel;
    const size_t room = pitch + 2 * margin + Buffer::kSlack;
    const Buffer scratch = workspace.borrow(uint64_t{room} * 2 * workspace.threads());
    workspace.parallel_ranges(outer * rows.output, grain,
                              [&](size_t begin, size_t end, size_t thread) {
                                std::byte* spare = scratch.data() + 2 * thread * room;
                                std::byte* folded = spare + room + margin;
                                for (std::byte* side : {folded - margin, folded + pitch}) {
                                  fill_elements(method.element_size, &method.of_nothing, side,
                                                margin / method.element_size);
                                }
#pragma GCC unroll 1
                                for (; begin < end; ++begin) {
                                  pool_row(static_cast<int32_t>(begin % rows.output),
                                           source + begin / rows.output * rows.input * pitch,
                                           target + begin * columns.output * pixel, folded, spare);
                                }
                              });
  }
};

}  // namespace

int32_t taps_with_padding(const WindowAxis& axis, int32_t index) {
  const int32_t room = axis.input + axis.pad_end - axis.position(index, 0);
  return std::clamp((room - 1) / axis.dilation + 1, 1, axis.kernel);
}

void max_pool_with_indices(const Window& window, size_t outer, size_t inner, const float* source,
                           float* target, int64_t* indices, Workspace& workspace) {
  pool(Pooling::Max, DType::Float32, window, outer, inner, source, target, workspace);
  const WindowAxis rows = window.height();
  const WindowAxis columns = window.width();
  const size_t plane = window.input_size();
  const auto task = [=](size_t line, size_t /*thread*/) {
    const size_t image = line / rows.output * inner;
    const auto row = static_cast<int32_t>(line % rows.output);
    const WindowAxis::Taps down = rows.taps_inside(row);
    size_t to = line * columns.output * inner;
    for (int32_t column = 0; column < columns.output; ++column) {
      const bool is_whole = columns.position(column, 0) >= 0 &&
                            columns.position(column, columns.kernel - 1) < columns.input;
      const auto across =
          is_whole ? WindowAxis::Taps{0, columns.kernel} : columns.taps_inside(column);
      for (size_t channel = 0; channel < inner; ++channel, ++to) {
        const float* pixels = source + image * plane + channel;
        const float largest = target[to];
        int32_t found = -1;
        // Backwards, so that the first match stays, with no branch to mispredict.
        for (int32_t i = down.end; i-- > down.first;) {
#pragma GCC unroll 1
          for (int32_t j = across.end; j-- > across.first;) {
            const int32_t place =
                rows.position(row, i) * columns.input + columns.position(column, j);
            const float x = pixels[place * inner];
            const int32_t matches =
                static_cast<int32_t>(x == largest) | static_cast<int32_t>(x != x);
            found += (place - found) & -matches;
          }
        }
        indices[to] = found < 0 ? -1 : static_cast<int64_t>((image + channel) * plane + found);
      }
    }
  };
  workspace.parallel_for(outer * rows.output, task);
}

void pool(Pooling pooling, DType type, const Window& window, size_t outer, size_t inner,
          const void* source, void* target, Workspace& workspace) {
  const Method& method = pooling != Pooling::Max  ? kSum
                         : type == DType::Float32 ? kMaxOfFloats
                         : type == DType::Int8    ? kMaxOfInt8
                                                  : kMaxOfUint8;
  size_t pixel = inner * method.element_size;
  outer *= window.input_size();
  Buffer held;
#pragma GCC unroll 1
  for (size_t left = window.rank; left > 0;) {
    const WindowAxis& columns = window.axes[--left];
    // An axis that shrinks to one goes alone: its pass has more tasks, and reads in order.
    const WindowAxis rows = left > 0 && columns.output > 1 ? window.axes[--left] : WindowAxis{};
    outer /= static_cast<size_t>(rows.input) * columns.input;
    const int64_t block = checked_mul(checked_mul(pixel, columns.output), rows.output);
    Buffer result = left > 0 ? workspace.borrow(checked_mul(block, outer)) : Buffer();
    std::byte* to = left > 0 ? result.data() : static_cast<std::byte*>(target);
    Pass{method, pooling, rows, columns, pixel}.run(outer, static_cast<const std::byte*>(source),
                                                    to, workspace);
    source = to;
    pixel = static_cast<size_t>(block);
    held = std::move(result);
  }
}

}  // namespace onnxlet

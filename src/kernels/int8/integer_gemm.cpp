#include "kernels/int8/integer_gemm.h"

#include "core/multiples.h"
#include "kernels/int8/integer_microkernel.h"
#include "kernels/int8/integer_toom_cook.h"
#include "kernels/int8/integer_winograd.h"
#include "kernels/simd/integer_simd.h"

namespace onnxlet {
namespace {

using Form = IntegerWeights::Form;
using Shortcut = IntegerWeights::Shortcut;

constexpr size_t kWidth = IntegerWeights::kWidth;

// A task's weights stay in the second-level cache while its rows pass by, and its sums in the
// first.
constexpr size_t kCachedBytes = 128 * 1024;
constexpr size_t kMostPanels = 32;
// A single row reads each weight once, and does so fastest in long streams.
constexpr size_t kMostPanelsOfRow = 256;

// Multiply-adds that repay handing a task to another thread.
constexpr uint64_t kLeastTaskWork = 500'000;
constexpr size_t kTasksPerThread = 4;

struct Product {
  const IntegerWeights& weights;
  const std::byte* input;
  const uint32_t* row_offsets;
  size_t rows;
  Strip strip;
  StripKernel kernel;
  StripKernel row_kernel;  // reads the weights as they are packed
  IntegerEpilogue epilogue;
};

// Without `widened`, the kernel too reads the weights as they are packed.
[[gnu::noinline]] void multiply_block(const Product& product, size_t row, size_t end, size_t panel,
                                      size_t panels, const int16_t* widened) {
  const IntegerWeights& weights = product.weights;
  const std::byte* input = product.input + panel * product.strip.row_pitch;
  const size_t column = panel * kWidth;
  const size_t columns = std::min(panels * kWidth, weights.columns - column);
  Strip strip = product.strip;
  strip.panels = panels;
  alignas(16) uint32_t sums[kMostPanelsOfRow * kTileSums];
  ROLLED while (row < end) {
    size_t count = std::min(end - row, kStripRows);
    const bool is_alone = count <= (widened ? 1 : 2) && product.row_kernel;
    if (is_alone) count = 1;
    const bool is_wide = widened && !is_alone;
    strip.weights = is_wide ? reinterpret_cast<const std::byte*>(widened)
                            : reinterpret_cast<const std::byte*>(&weights.head(panel));
    strip.panel_pitch = is_wide ? 2 * weights.panel_size() : weights.panel_pitch();
    strip.run_size = weights.run_length * kWidth * (is_wide ? 2 : 1);
    UNROLLED for (size_t i = 0; i < kStripRows; ++i) {
      strip.rows[i] = input + product.row_offsets[row + std::min(i, count - 1)];
    }
    (is_alone ? product.row_kernel : product.kernel)(strip, sums);
    finish_sums(product.epilogue, sums, row, count, column, columns);
    row += count;
  }
}

[[gnu::cold]] void multiply(const Product& product, Workspace& workspace) {
  const IntegerWeights& weights = product.weights;
  const size_t rows = product.rows;
  const size_t panels = weights.panel_count();
  const size_t size = weights.panel_size();
  const bool widens = weights.form == Form::Depthwise || (weights.form == Form::Pairs && rows > 2);
  const size_t threads = workspace.threads();
  const uint64_t work = uint64_t{std::max(rows, kStripRows)} * panels * (size + 16 * kWidth);
  const auto tasks = static_cast<size_t>(
      std::min<uint64_t>(work / kLeastTaskWork + 1, threads == 1 ? 1 : threads * kTasksPerThread));

  // Each thread reads all of the operand that is not split, so the larger one is.
  size_t width = std::clamp<size_t>(kCachedBytes / (widens ? 2 : 1) / size, 1, kMostPanels);
  if (rows == 1 && !widens) width = kMostPanelsOfRow;
  if (weights.columns > rows) width = std::min(width, divide_up(panels, tasks));
  const size_t across = divide_up(panels, width);
  width = divide_up(panels, across);
  const size_t height = round_up(divide_up(rows, divide_up(tasks, across)), kStripRows);
  const size_t down = divide_up(rows, height);

  const Buffer scratch = workspace.borrow(widens ? uint64_t{size} * width * threads * 2 : 0);
  workspace.parallel_for(across * down, [&](size_t task, size_t thread) {
    const size_t row = task % down * height;
    const size_t panel = task / down * width;
    const size_t count = std::min(width, panels - panel);
    int16_t* widened = widens ? scratch.data<int16_t>() + thread * width * size : nullptr;
    for (size_t i = 0; widens && i < count; ++i) weights.widen(panel + i, widened + i * size);
    multiply_block(product, row, std::min(row + height, rows), panel, count, widened);
  });
}

}  // namespace

[[gnu::cold]] const char* integer_conv(const IntegerInput& x, const Window& window,
                                       std::span<const IntegerWeights> groups,
                                       const IntegerEpilogue& epilogue, Workspace& workspace) {
  const IntegerWeights& first = groups[0];
  const Shortcut shortcut = simd::kIsForSpeed ? first.shortcut : Shortcut::None;
  if (shortcut == Shortcut::Winograd && winograd_repays(window, x.batch)) {
    integer_winograd(x, window, first, epilogue, workspace);
    return "winograd";
  }
  if (shortcut == Shortcut::ToomCook && toom_cook_repays(window, x.batch)) {
    integer_toom_cook(x, window, first, epilogue, workspace);
    return "toom-cook";
  }
  const bool is_depthwise = first.form == Form::Depthwise;
  const bool has_quads = simd::kHasByteDot && first.form >= Form::Quads;
  const ByteDot dot = has_quads ? byte_dot() : ByteDot{};
  const DType type = !has_quads ? DType::Int16 : dot.is_signed ? DType::Int8 : DType::Uint8;
  const IntegerImage image(x, window, type, 1, workspace);
  const Buffer row_offsets = image.window_offsets(workspace);
  const Buffer run_offsets = image.run_offsets(is_depthwise ? 1 : first.taps_per_run, workspace);

  Strip strip{};
  strip.run_offsets = run_offsets.data<uint32_t>();
  strip.runs = is_depthwise ? first.taps_per_run : first.runs;
  strip.row_pitch = is_depthwise ? kWidth * sizeof(int16_t) : 0;
  strip.spills = first.spills.data<IntegerWeights::Spill>();
  strip.input_zero = image.zero();
  StripKernel kernel = is_depthwise ? multiply_depthwise : multiply_pairs;
  StripKernel row_kernel = is_depthwise ? nullptr : multiply_row_by_pairs;
  if (has_quads) {
    kernel = quad_kernel(first.form, dot.is_exact, false);
    row_kernel = quad_kernel(first.form, dot.is_exact, true);
  }
  for (size_t group = 0; group < groups.size(); ++group) {
    multiply({groups[group], image.data() + group * first.channels * size_of(type),
              row_offsets.data<uint32_t>(), x.batch * window.output_size(), strip, kernel,
              row_kernel, epilogue.from_column(group * first.columns)},
             workspace);
  }
  constexpr const char* kNames[] = {"pairs", "depthwise", "quads", "octets"};
  return kNames[static_cast<size_t>(first.form)];
}

}  // namespace onnxlet

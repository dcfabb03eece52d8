#include "kernels/int8/integer_image.h"

#include "core/error.h"
#include "kernels/simd/integer_simd.h"

namespace onnxlet {
namespace {

using namespace simd;

// Elements to a task.
constexpr size_t kGrain = 64 * 1024;

struct Recoding {
  bool flips;
  bool widens;
  int32_t zero;  // after the flip
};

[[gnu::noinline]] void recode(const Recoding& recoding, const std::byte* source, size_t count,
                              std::byte* target) {
  const i8x16 flips = top_bits(recoding.flips);
  if (!recoding.widens) {
    ROLLED for (size_t i = 0; i < count; i += 16) {
      store_within(target + i, count - i, load<i8x16>(source + i) ^ flips);
    }
    return;
  }
  const i16x8 zero = i16x8{} + static_cast<int16_t>(recoding.zero);
  ROLLED for (size_t i = 0; i < count; i += 16) {
    const i8x16 bytes = load<i8x16>(source + i) ^ flips;
    store_within(target + 2 * i, 2 * (count - i),
                 std::array{widen_low(bytes) - zero, widen_high(bytes) - zero});
  }
}

}  // namespace

[[gnu::cold]] IntegerImage::IntegerImage(const IntegerInput& input, const Window& window,
                                         DType type, size_t tile, Workspace& workspace)
    : window_(window), batch_(input.batch), data_(input.data), zero_(input.zero) {
  const bool widens = type == DType::Int16;
  const bool flips = (input.type == DType::Uint8) != (type == DType::Uint8);
  if (flips) zero_ += input.type == DType::Uint8 ? -128 : 128;
  const Recoding recoding{flips, widens, zero_};
  if (widens) zero_ = 0;

  const size_t size = widens ? 2 : 1;
  // Lines are the stretches of the input that no padding interrupts.
  Extent lines[kMaxRank];
  size_t line_rank = 0;
  size_t line_length = input.channels;
  size_t origin = 0;
  auto pitch = static_cast<int64_t>(uint64_t{input.channels} * size);
  for (size_t i = window.rank; i-- > 0;) {
    const WindowAxis& axis = window.axes[i];
    const int64_t outputs = (axis.output + tile - 1) / tile * tile;
    const int64_t reach =
        (outputs - 1) * axis.stride + int64_t{axis.kernel - 1} * axis.dilation + 1;
    const int64_t length = std::max(reach, int64_t{axis.pad_begin} + axis.input);
    pitches_[i + 1] = static_cast<size_t>(pitch);
    lines[i + 1] = {static_cast<size_t>(axis.input), pitches_[i + 1]};
    origin += axis.pad_begin * pitches_[i + 1];
    if (line_rank == 0) line_length *= axis.input;
    if (line_rank == 0 && length != axis.input) line_rank = i + 1;
    pitch = checked_mul(pitch, length);
  }
  pitches_[0] = static_cast<size_t>(pitch);
  lines[0] = {batch_, pitches_[0]};
  if (line_rank == 0) line_length *= batch_;
  if (line_rank == 0 && !flips && !widens) return;

  const int64_t bytes = checked_mul(pitch, static_cast<int64_t>(batch_));
  buffer_ = workspace.borrow(bytes);
  std::byte* target = buffer_.data();
  data_ = target;
  size_t line_count = 1;
  for (size_t i = 0; i < line_rank; ++i) line_count *= lines[i].count;
  const Buffer table = offsets(lines, line_rank, workspace);
  const auto start = [&](size_t line) {
    return line < line_count ? origin + table.data<uint32_t>()[line] : static_cast<size_t>(bytes);
  };
  const auto pad = [&](size_t from, size_t to) { std::memset(target + from, zero_, to - from); };
  const size_t total = line_count * line_length;
  pad(0, start(total > 0 ? 0 : line_count));
  workspace.parallel_ranges(total, kGrain, [&](size_t i, size_t end, size_t) {
    while (i < end) {
      const size_t line = i / line_length;
      const size_t within = i % line_length;
      const size_t count = std::min(line_length - within, end - i);
      recode(recoding, input.data + i, count, target + start(line) + within * size);
      if (within + count == line_length) pad(start(line) + line_length * size, start(line + 1));
      i += count;
    }
  });
}

[[gnu::cold]] Buffer IntegerImage::window_offsets(Workspace& workspace) const {
  Extent extents[kMaxRank] = {{batch_, image_pitch()}};
  for (size_t i = 0; i < window_.rank; ++i) {
    extents[i + 1] = {static_cast<size_t>(window_.axes[i].output),
                      window_.axes[i].stride * pitch(i)};
  }
  return offsets(extents, window_.rank + 1, workspace);
}

[[gnu::cold]] Buffer IntegerImage::run_offsets(size_t taps_per_run, Workspace& workspace) const {
  Extent extents[kMaxRank];
  for (size_t i = 0; i < window_.rank; ++i) {
    const WindowAxis& axis = window_.axes[i];
    extents[i] = {axis.kernel / (i + 1 == window_.rank ? taps_per_run : 1),
                  axis.dilation * pitch(i)};
  }
  return offsets(extents, window_.rank, workspace);
}

[[gnu::cold]] Buffer IntegerImage::offsets(const Extent* extents, size_t rank,
                                           Workspace& workspace) {
  size_t total = 1;
  for (size_t i = 0; i < rank; ++i) total *= extents[i].count;
  Buffer buffer = workspace.borrow((total + uint64_t{1}) * sizeof(uint32_t));
  uint32_t* table = buffer.data<uint32_t>();
  table[0] = table[total] = 0;
  for (size_t done = 1; total > 0 && rank-- > 0;) {
    const auto [count, step] = extents[rank];
    for (size_t i = done; i < done * count; ++i) table[i] = table[i - done] + step;
    done *= count;
  }
  return buffer;
}

}  // namespace onnxlet

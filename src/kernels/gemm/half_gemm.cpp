#include "kernels/gemm/half_gemm.h"

#include "kernels/gemm/blocking.h"
#include "kernels/gemm/microkernel.h"
#include "kernels/gemm/strips.h"

namespace onnxlet {
namespace {

using namespace simd;

constexpr size_t kWidth = 4 * kPanelWidth;
constexpr size_t kTaskRows = 64 * kTileRows;

// Smaller matrices stay in the cache, where widening them would only cost time.
constexpr size_t kLeastElements = 64 * 1024;

// Up to so many rows each read the codes, which is quicker than widening those once.
constexpr size_t kMostSingleRows = 3;

// Between floats and codes in the upper half of a lane. A float16 is a float32 that is scaled down
// until three bits of its exponent are zero, and a bfloat16 is one as it stands.
class Coder {
 public:
  ONNXLET_INLINE Coder(int spare_bits, float factor)
      : shift_(spare_bits),
        mask_(held_bits<i32x4>(0x80000000 | 0x7fff0000 >> spare_bits)),
        factor_(held(factor)) {}

  ONNXLET_INLINE u32x4 encode(f32x4 x) const {
    const auto bits = as<u32x4>(x / factor_);
    return (bits & 0x80000000) | (bits << shift_ & 0x7fff0000);
  }
  // These two are of the upper half and of the lower, and are still scaled down.
  ONNXLET_INLINE f32x4 upper(u32x4 code) const {
    return as<f32x4>(as<i32x4>(code) >> shift_ & mask_);
  }
  ONNXLET_INLINE f32x4 lower(u32x4 code) const {
    return shift_ == 0 ? as<f32x4>(code << 16) : upper(code << 16);
  }
  ONNXLET_INLINE f32x4 scaled_up(f32x4 x) const { return shift_ == 0 ? x : x * factor_; }

 private:
  int shift_;
  i32x4 mask_;
  f32x4 factor_;
};

bool holds_exactly(const Coder& coder, const float* x, size_t count) {
  ROLLED for (size_t i = 0; i < count; i += 4) {
    const f32x4 four = load(x + std::min(i, count - 4));
    if (__builtin_reduce_or(coder.scaled_up(coder.upper(coder.encode(four))) != four) != 0)
      return false;
  }
  return true;
}

template <int kSpareBits>
void widen(const uint16_t* codes, size_t count, float factor, float* target) {
  const Coder coder(kSpareBits, factor);
  ROLLED for (const float* end = target + count; target != end; codes += kWidth, target += kWidth) {
    pin(codes, target);
    UNROLLED for (size_t i = 0; i < kWidth; i += 8) {
      const auto eight = load<u32x4>(codes + i);
      store(target + i, coder.scaled_up(coder.upper(eight)));
      store(target + i + 4, coder.scaled_up(coder.lower(eight)));
    }
  }
}

// Returns whether all is finite.
bool scale(const float* x, size_t count, float factor, float* y) {
  f32x4 faults{};
  ROLLED for (size_t i = 0; i < count; i += 4) {
    const f32x4 four = load(x + std::min(i, count - 4)) * factor;
    store(y + std::min(i, count - 4), four);
    faults += four * 0.0F;
  }
  return sum_lanes(faults) == 0;
}

// One row by four panels that lie `step` columns apart: one core reads several streams from memory
// much faster than one. The row is scaled up in the codes' place. The sums are taken in the order
// of gemm's.
template <int kSpareBits>
void multiply_row(const float* a, const uint16_t* codes, size_t depth, size_t step, float* c) {
  static_assert(kPanelWidth == 8);
  constexpr size_t kPanels = kWidth / kPanelWidth;
  const Coder coder(kSpareBits, 1);
  const uint16_t* panels[kPanels];
  UNROLLED for (size_t i = 0; i < kPanels; ++i) panels[i] = codes + i * step * depth;
  f32x4 sums[kPanels][2] = {};
  ROLLED for (const float* end = a + depth; a != end; ++a) {
    const f32x4 x = splat(*a);
    UNROLLED for (size_t i = 0; i < kPanels; ++i) {
      pin(panels[i]);
      const auto eight = load<u32x4>(panels[i]);
      sums[i][0] = madd(x, coder.upper(eight), sums[i][0]);
      sums[i][1] = madd(x, coder.lower(eight), sums[i][1]);
      panels[i] += kPanelWidth;
    }
  }
  UNROLLED for (size_t i = 0; i < 2 * kPanels; ++i)
      store(c + i / 2 * step + i % 2 * 4, sums[i / 2][i % 2]);
}

}  // namespace

std::optional<HalfMatrix> HalfMatrix::of(const StridedMatrix& b) {
  const size_t count = b.depth * b.columns;
  if (count < kLeastElements || b.columns < kWidth || b.depth < 4) return {};
  // The second holds any float16 below 128 without a subnormal code, which some processors are slow
  // on.
  ROLLED for (const float factor : {1.0F, 0x1p102F, 0x1p112F}) {
    const int spare_bits = factor == 1 ? 0 : 3;
    if (holds_exactly(Coder(spare_bits, factor), b.data, count))
      return HalfMatrix(b, spare_bits, factor);
  }
  return {};
}

HalfMatrix::HalfMatrix(const StridedMatrix& b, int spare_exponent_bits, float factor)
    : depth_(b.depth),
      columns_(b.columns),
      spare_exponent_bits_(spare_exponent_bits),
      factor_(factor),
      strips_(uint64_t{depth_} * round_up(columns_, kWidth) * sizeof(uint16_t)) {
  const Coder coder(spare_exponent_bits, factor);
  const size_t count = depth_ * kWidth;
  const Buffer scratch(uint64_t{count} * sizeof(float));
  auto* panels = scratch.data<float>();
  for (size_t column = 0; column < columns_; column += kWidth) {
    StridedMatrix strip = b;
    strip.data += column * b.column_stride;
    strip.columns = std::min(kWidth, columns_ - column);
    // The kernel for single rows reads every strip as four panels.
    std::memset(panels, 0, count * sizeof(float));
    for (size_t i = 0; i < strip.columns; i += kPanelWidth) {
      pack_panel(strip, i, panels + i * depth_);
    }
    uint16_t* codes = strips_.data<uint16_t>() + column * depth_;
    ROLLED for (size_t i = 0; i < count; i += 8) {
      store(codes + i, coder.encode(load(panels + i)) | coder.encode(load(panels + i + 4)) >> 16);
    }
  }
}

bool HalfMatrix::multiply_rows(size_t rows, Rows<const float> a, Rows<float> c,
                               const Epilogue& epilogue, Workspace& workspace) const {
  const size_t width = round_up(columns_, kWidth);
  const Buffer scratch = workspace.borrow(uint64_t{rows} * (width + depth_) * sizeof(float));
  auto* sums = scratch.data<float>();
  if (factor_ != 1) {
    float* scaled = sums + rows * width;
    for (size_t row = 0; row < rows; ++row) {
      if (!scale(a.data + row * a.stride, depth_, factor_, scaled + row * depth_)) return false;
    }
    a = {scaled, depth_};
  }
  const auto kernel = spare_exponent_bits_ == 0 ? multiply_row<0> : multiply_row<3>;
  const auto task = [&](size_t begin, size_t end, size_t) {
    for (size_t column = begin * kPanelWidth; column < end * kPanelWidth; column += kPanelWidth) {
      ROLLED for (size_t row = 0; row < rows; ++row) {
        kernel(a.data + row * a.stride, strips_.data<uint16_t>() + column * depth_, depth_,
               width / 4, sums + row * width + column);
      }
    }
  };
  workspace.parallel_ranges(width / kWidth, kLeastTaskWork / kWidth / depth_ / 2 + 1, task);
  // The residual may lie in C, so the sums cannot go there first.
  apply_epilogue(epilogue, rows, columns_, {sums, width});
  for (size_t row = 0; row < rows; ++row) {
    std::memcpy(c.data + row * c.stride, sums + row * width, columns_ * sizeof(float));
  }
  return true;
}

void HalfMatrix::multiply(size_t rows, Rows<const float> a, Rows<float> c, const Epilogue& epilogue,
                          Workspace& workspace) const {
  if (kIsForSpeed && rows <= kMostSingleRows && depth_ <= kLongestSum &&
      multiply_rows(rows, a, c, epilogue, workspace)) {
    return;
  }
  const size_t count = depth_ * kWidth;
  const auto widen_strip = spare_exponent_bits_ == 0 ? widen<0> : widen<3>;
  const auto by_strip = [&](const StripProduct& part) {
    widen_strip(strips_.data<uint16_t>() + part.column * depth_, count, factor_, part.scratch);
    gemm(part.rows, part.a, Panels{part.scratch, depth_, part.columns}, part.c, part.epilogue);
  };
  const auto grain = static_cast<size_t>(kLeastTaskWork / count / (rows + 4));
  multiply_strips({.columns = columns_,
                   .width = kWidth,
                   .most_rows = kTaskRows,
                   .grain = grain,
                   .scratch_floats = count},
                  rows, a, c, epilogue, by_strip, workspace);
}

}  // namespace onnxlet

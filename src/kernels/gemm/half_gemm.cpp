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
constexpr size_t kLeastElements = 128 * 1024;

// Between floats and codes in the upper half of a lane. A float16 is a float32 that is scaled down
// until three bits of its exponent are zero, and a bfloat16 is one as it stands.
class Coder {
 public:
  ONNXLET_INLINE explicit Coder(int spare_bits)
      : shift_(spare_bits),
        mask_(splat(static_cast<int32_t>(0x80000000 | 0x7fff0000 >> spare_bits))),
        factor_(splat(spare_bits == 0 ? 1.0F : 0x1p112F)) {
    pin(mask_, factor_);
  }

  ONNXLET_INLINE u32x4 encode(f32x4 x) const {
    const auto bits = as<u32x4>(x / factor_);
    return (bits & 0x80000000) | (bits << shift_ & 0x7fff0000);
  }
  ONNXLET_INLINE f32x4 decode(u32x4 code) const {
    const auto bits = as<f32x4>(as<i32x4>(code) >> shift_ & mask_);
    return shift_ == 0 ? bits : bits * factor_;
  }

 private:
  int shift_;
  i32x4 mask_;
  f32x4 factor_;
};

bool holds_exactly(const Coder& coder, const float* x, size_t count) {
  ROLLED for (size_t i = 0; i < count; i += 4) {
    const f32x4 four = load(x + std::min(i, count - 4));
    if (__builtin_reduce_or(coder.decode(coder.encode(four)) != four) != 0) return false;
  }
  return true;
}

template <int kSpareBits>
void widen(const uint16_t* codes, size_t count, float* target) {
  const Coder coder(kSpareBits);
  ROLLED for (const float* end = target + count; target != end; codes += kWidth, target += kWidth) {
    pin(codes, target);
    UNROLLED for (size_t i = 0; i < kWidth; i += 8) {
      const auto eight = load<u32x4>(codes + i);
      store(target + i, coder.decode(eight));
      store(target + i + 4, coder.decode(eight << 16));
    }
  }
}

// One row by a whole strip, with no copy of it. The sums are taken in the order of gemm's.
template <int kSpareBits>
void multiply_row(const float* a, const uint16_t* codes, size_t depth, float* c) {
  static_assert(kPanelWidth == 8);
  constexpr size_t kPanels = kWidth / kPanelWidth;
  const Coder coder(kSpareBits);
  f32x4 sums[kPanels][2] = {};
  ROLLED for (const float* end = a + depth; a != end; ++a, codes += kPanelWidth) {
    const f32x4 x = splat(*a);
    UNROLLED for (size_t i = 0; i < kPanels; ++i) {
      const auto eight = load<u32x4>(codes + i * depth * kPanelWidth);
      sums[i][0] = madd(x, coder.decode(eight), sums[i][0]);
      sums[i][1] = madd(x, coder.decode(eight << 16), sums[i][1]);
    }
  }
  UNROLLED for (size_t i = 0; i < 2 * kPanels; ++i) store(c + 4 * i, sums[i / 2][i % 2]);
}

}  // namespace

std::optional<HalfMatrix> HalfMatrix::of(const StridedMatrix& b) {
  const size_t count = b.depth * b.columns;
  if (count < kLeastElements || b.columns < kWidth) return {};
  ROLLED for (const int spare_bits : {0, 3}) {
    if (holds_exactly(Coder(spare_bits), b.data, count)) return HalfMatrix(b, spare_bits);
  }
  return {};
}

HalfMatrix::HalfMatrix(const StridedMatrix& b, int spare_exponent_bits)
    : depth_(b.depth),
      columns_(b.columns),
      spare_exponent_bits_(spare_exponent_bits),
      strips_(uint64_t{depth_} * round_up(columns_, kWidth) * sizeof(uint16_t)) {
  const Coder coder(spare_exponent_bits);
  const size_t count = depth_ * kWidth;
  const Buffer scratch(uint64_t{count} * sizeof(float));
  auto* panels = scratch.data<float>();
  for (size_t column = 0; column < columns_; column += kWidth) {
    StridedMatrix strip = b;
    strip.data += column * b.column_stride;
    strip.columns = std::min(kWidth, columns_ - column);
    pack_panels(strip, panels);
    uint16_t* codes = strips_.data<uint16_t>() + column * depth_;
    ROLLED for (size_t i = 0; i < count; i += 8) {
      store(codes + i, coder.encode(load(panels + i)) | coder.encode(load(panels + i + 4)) >> 16);
    }
  }
}

void HalfMatrix::multiply(size_t rows, Rows<const float> a, Rows<float> c, const Epilogue& epilogue,
                          Workspace& workspace) const {
  const size_t count = depth_ * kWidth;
  const auto widen_strip = spare_exponent_bits_ == 0 ? widen<0> : widen<3>;
  const auto row_by_strip = spare_exponent_bits_ == 0 ? multiply_row<0> : multiply_row<3>;
  const auto by_strip = [&](const StripProduct& part) {
    const uint16_t* codes = strips_.data<uint16_t>() + part.column * depth_;
    if (rows == 1 && part.columns == kWidth && depth_ <= kLongestSum) {
      // The residual may lie in C, so the sums cannot go there first.
      row_by_strip(part.a.data, codes, depth_, part.scratch);
      apply_epilogue(part.epilogue, 1, kWidth, {part.scratch, kWidth});
      std::memcpy(part.c.data, part.scratch, kWidth * sizeof(float));
      return;
    }
    widen_strip(codes, count, part.scratch);
    gemm(part.rows, part.a, Panels{part.scratch, depth_, part.columns, is_narrow(part.columns)},
         part.c, part.epilogue);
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

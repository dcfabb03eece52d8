#include "kernels/gemm/gemm.h"

#include "kernels/gemm/blocking.h"
#include "kernels/gemm/microkernel.h"
#include "kernels/gemm/wide_tile.h"

namespace onnxlet {
namespace {

using namespace simd;

// Packs the whole groups of four rows of a panel whose columns are dense. Returns the rows done.
size_t pack_transposed(const float* b, size_t depth, size_t stride, float* target) {
  const size_t whole = depth / 4 * 4;
  for (size_t k = 0; k < whole; k += 4) {
    for (size_t half = 0; half < kPanelWidth; half += 4) {
      f32x4 lines[4];
      for (size_t i = 0; i < 4; ++i) lines[i] = load(b + (half + i) * stride + k);
      transpose(lines[0], lines[1], lines[2], lines[3]);
      for (size_t i = 0; i < 4; ++i) store(target + (k + i) * kPanelWidth + half, lines[i]);
    }
  }
  return whole;
}

}  // namespace

void pack_panel(const StridedMatrix& b, size_t column, float* target) {
  const float* source = b.data + column * b.column_stride;
  const size_t width = std::min(kPanelWidth, b.columns - column);
  size_t k = 0;
  if (width == kPanelWidth && b.column_stride == 1) {
    for (; k < b.depth; ++k) {
      store(target + k * kPanelWidth, load(source + k * b.depth_stride));
      store(target + k * kPanelWidth + 4, load(source + k * b.depth_stride + 4));
    }
  } else if (width == kPanelWidth && b.depth_stride == 1) {
    k = pack_transposed(source, b.depth, b.column_stride, target);
  }
  for (; k < b.depth; ++k) {
    float* row = target + k * kPanelWidth;
    store(row, splat(0.0F));
    store(row + 4, splat(0.0F));
    ROLLED for (size_t j = 0; j < width; ++j) row[j] =
        source[k * b.depth_stride + j * b.column_stride];
  }
}

namespace {

void multiply_block(const Block& block, Rows<const float> a, const Panels& b, Rows<float> c,
                    const Epilogue& epilogue) {
  constexpr size_t kBatch = 384;
  const float* starts[kBatch];
  const Panels part = columns_of(b, block.column, block.columns);
  for (size_t row = block.row, end = row + block.rows; row < end;) {
    const size_t count = piece_of(end - row, kBatch);
    ROLLED for (size_t i = 0; i < count; ++i) starts[i] = a.data + (row + i) * a.stride;
    multiply_runs(count, {starts, 1, b.depth}, part,
                  {c.data + row * c.stride + block.column, c.stride},
                  epilogue_at(epilogue, row, block.column));
    row += count;
  }
}

}  // namespace

void pack_rows(const StridedMatrix& part, size_t first, size_t depth, float* target) {
  if (!is_narrow(part.columns)) {
    for (size_t column = 0; column < part.columns; column += kPanelWidth) {
      pack_panel(part, column, target + column * depth + first * kPanelWidth);
    }
    return;
  }
  ROLLED for (size_t column = 0; column < part.columns; ++column) {
    const float* source = part.data + column * part.column_stride;
    ROLLED for (size_t k = 0; k < part.depth; ++k) {
      target[column * depth + first + k] = source[k * part.depth_stride];
    }
  }
}

uint64_t packed_size(size_t depth, size_t columns) {
  return uint64_t{depth} * (is_narrow(columns) ? columns : round_up(columns, kPanelWidth));
}

Panels pack_panels(const StridedMatrix& b, float* target) {
  pack_rows(b, 0, b.depth, target);
  return {target, b.depth, b.columns, is_narrow(b.columns)};
}

PackedMatrix::PackedMatrix(const StridedMatrix& b)
    : buffer_(packed_size(b.depth, b.columns) * sizeof(float)),
      panels_(pack_panels(b, buffer_.data<float>())) {}

void gemm(size_t rows, Rows<const float> a, const Panels& b, Rows<float> c,
          const Epilogue& epilogue) {
  const Blocking blocks(rows, b.depth, b.columns, 1);
  for (size_t i = 0; i < blocks.count(); ++i) multiply_block(blocks[i], a, b, c, epilogue);
}

void gemm(size_t rows, Rows<const float> a, const Panels& b, Rows<float> c,
          const Epilogue& epilogue, Workspace& workspace) {
  if (rows >= kTileRows) note_product(uint64_t{rows} * b.depth * b.columns);
  const Blocking blocks(rows, b.depth, b.columns, workspace.threads());
  workspace.parallel_for(blocks.count(),
                         [&](size_t i, size_t) { multiply_block(blocks[i], a, b, c, epilogue); });
}

void gemm(size_t rows, Rows<const float> a, const StridedMatrix& b, Rows<float> c,
          const Epilogue& epilogue, float* scratch) {
  // Dense rows are read in whole panels.
  const bool is_readable =
      b.depth_stride == 1 || (b.column_stride == 1 && b.columns % kPanelWidth == 0);
  if (rows > kMostUnpackedRows || !is_readable) {
    gemm(rows, a, pack_panels(b, scratch), c, epilogue);
    return;
  }
  for (size_t row = 0; row < rows; ++row) {
    multiply_unpacked(a.data + row * a.stride, b, c.data + row * c.stride,
                      epilogue_at(epilogue, row, 0));
  }
}

}  // namespace onnxlet

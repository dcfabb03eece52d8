#include "kernels/nbit/nbit_gemm.h"

#include <atomic>

#include "kernels/gemm/decoded_gemm.h"
#include "kernels/nbit/nbit_microkernel.h"

namespace onnxlet {
namespace {

constexpr size_t kPanel = NBitFormat::kPanel;
static_assert(kPanel == kStripWidth);

// From this many rows on, it pays to unpack a panel once for all of them.
constexpr size_t kLeastTiledRows = 8;
// A task's rows stay in the second-level cache while panels pass by.
constexpr size_t kTaskRows = 256;
// Multiply-adds that repay handing a task to another thread.
constexpr size_t kTaskWork = 80'000;

// A once it is rounded. Copies of its last row fill up the last tile.
class RoundedRows {
 public:
  RoundedRows(size_t rows, size_t padded_rows, const NBitFormat& format, Workspace& workspace)
      : rows_(rows),
        padded_rows_(padded_rows),
        format_(format),
        pairs_(workspace.borrow(uint64_t{padded_rows} * format.padded_depth() * sizeof(int16_t))),
        groups_(workspace.borrow(uint64_t{padded_rows} * format.groups() * sizeof(RoundedGroup))) {}

  // Returns whether all of A is finite.
  bool fill(const float* a, Precision precision, Workspace& workspace) const {
    std::atomic<bool> is_finite = true;
    const size_t grain = kTaskWork / 8 / format_.depth;
    workspace.parallel_ranges(padded_rows_, grain, [&](size_t begin, size_t end, size_t) {
      for (size_t row = begin; row < end; ++row) {
        const float* source = a + std::min(row, rows_ - 1) * format_.depth;
        if (!round_row(source, format_, precision, (*this)[row])) is_finite = false;
      }
    });
    return is_finite;
  }

  RoundedRow operator[](size_t row) const {
    return {pairs_.data<int32_t>() + row * (format_.padded_depth() / 2),
            groups_.data<RoundedGroup>() + row * format_.groups()};
  }

 private:
  size_t rows_;
  size_t padded_rows_;
  const NBitFormat& format_;
  Buffer pairs_;
  Buffer groups_;
};

struct Product {
  const RoundedRows& a;
  const NBitMatrix& b;
  const float* bias;
  float* c;
  Precision precision;

  void finish(const PanelSums& sums, size_t row, size_t panel) const {
    const size_t column = panel * kPanel;
    store_sums(sums, bias ? bias + column : nullptr, c + row * b.columns + column,
               std::min(kPanel, b.columns - column));
  }

  void by_rows(size_t rows, size_t panel) const {
    const RowKernel kernel = row_kernel(b.bits);
    for (size_t row = 0; row < rows; ++row) {
      PanelSums sums;
      kernel(a[row], b, panel, sums);
      finish(sums, row, panel);
    }
  }

  void by_tiles(size_t first, size_t last, size_t panel, std::byte* unpacked) const {
    unpack_panel(b, panel, precision, unpacked);
    for (size_t row = first; row < last; row += kNBitTileRows) {
      PanelSums sums[kNBitTileRows];
      multiply_tile(a[row], b, panel, precision, unpacked, sums);
#pragma GCC unroll 1
      for (size_t i = 0; i < std::min(kNBitTileRows, last - row); ++i)
        finish(sums[i], row + i, panel);
    }
  }
};

bool multiply_rounded(size_t rows, const float* a, const NBitMatrix& b, const float* bias, float* c,
                      Precision precision, Workspace& workspace) {
  const bool is_tiled = rows >= kLeastTiledRows;
  const size_t spare_rows = is_tiled ? -rows % kNBitTileRows : 0;
  const RoundedRows rounded(rows, rows + spare_rows, b, workspace);
  if (!rounded.fill(a, precision, workspace)) return false;

  const Product product{rounded, b, bias, c, precision};
  const uint64_t unpacked_bytes =
      is_tiled ? uint64_t{b.padded_depth()} * kPanel * sizeof(int16_t) : 0;
  const Buffer unpacked = workspace.borrow(unpacked_bytes * workspace.threads());
  const size_t panels = b.panels();
  const size_t grain = kTaskWork / kPanel / b.depth / rows + 1;
  const size_t row_blocks = (rows + kTaskRows - 1) / kTaskRows;
  workspace.parallel_ranges(
      row_blocks * panels, grain, [&](size_t begin, size_t end, size_t thread) {
        std::byte* scratch = unpacked.data() + thread * static_cast<size_t>(unpacked_bytes);
        for (size_t i = begin; i < end; ++i) {
          if (is_tiled) {
            const size_t first = i / panels * kTaskRows;
            product.by_tiles(first, std::min(first + kTaskRows, rows), i % panels, scratch);
          } else {
            product.by_rows(rows, i);
          }
        }
      });
  return true;
}

}  // namespace

Precision nbit_gemm(size_t rows, const float* a, const NBitMatrix& b, const int32_t* block_of,
                    const float* bias, float* c, Precision allowed, Workspace& workspace) {
  if (allowed != Precision::Float && !block_of && rows > 0 && b.depth > 0) {
    // A few rows wait for memory, not for arithmetic.
    const bool has_bytes = allowed == Precision::Int8 && rows >= kLeastTiledRows && takes_int8(b);
    const Precision precision = has_bytes ? Precision::Int8 : Precision::Int16;
    if (multiply_rounded(rows, a, b, bias, c, precision, workspace)) return precision;
  }
  const auto decode = [&](size_t column, size_t width, float* target) {
    decode_nbit_panel(b, column / kPanel, block_of, target);
    return StridedMatrix{target, b.depth, width, kPanel};
  };
  decoded_gemm(rows, b.depth, b.columns, a, decode, bias, c, workspace);
  return Precision::Float;
}

}  // namespace onnxlet

#include "ops/image/conv_bands.h"

#include <algorithm>
#include <cstring>

#include "kernels/movement/strided_copy.h"

namespace onnxlet {
namespace {

// A band is at least this large, so that it has work for all threads.
constexpr size_t kBandBytes = 2 << 20;
constexpr size_t kBandPixels = 8192;
// The rows of a Winograd tile, which a band should not cut.
constexpr int64_t kWinogradRows = 4;

// Some rows of the parts, joined. Rows count through all images. In a volume, a row is a plane.
class Band {
 public:
  Band(std::span<const Tensor> parts, Workspace& workspace)
      : parts_(parts), workspace_(workspace), pixels_(parts[0].size() / parts[0].dim(-1)) {
    pixels_ /= parts[0].shape().count(0, 2);
    for (const Tensor& part : parts) pixel_bytes_ += part.dim(-1) * sizeof(float);
  }

  size_t least_in_band() const {
    return (std::max(kBandBytes / pixel_bytes_, kBandPixels) - 1) / pixels_ + 1;
  }

  void make_room(size_t rows) {
    joined_ = workspace_.borrow(uint64_t{rows} * pixels_ * pixel_bytes_);
  }

  // Neither end may move back. Rows that the last band had are taken from there, since the output
  // may have overwritten them in their part.
  const float* join(size_t begin, size_t end) {
    const size_t row_bytes = pixels_ * pixel_bytes_;
    const size_t kept = end_ > begin ? end_ - begin : 0;
    if (kept > 0) {
      std::memmove(joined_.data(), joined_.data() + (begin - begin_) * row_bytes, kept * row_bytes);
    }
    std::byte* target = joined_.data() + kept * row_bytes;
    for (const Tensor& part : parts_) {
      const size_t bytes = part.dim(-1) * sizeof(float);
      copy_rows((end - begin - kept) * pixels_, bytes,
                part.raw() + (begin + kept) * pixels_ * bytes, bytes, target, pixel_bytes_,
                workspace_);
      target += bytes;
    }
    begin_ = begin;
    end_ = end;
    return joined_.data<float>();
  }

 private:
  std::span<const Tensor> parts_;
  Workspace& workspace_;
  size_t pixels_;  // of a row
  size_t pixel_bytes_ = 0;
  Buffer joined_;
  size_t begin_ = 0;  // the rows that it holds
  size_t end_ = 0;
};

}  // namespace

bool may_overwrite_part(const Window& window) {
  const WindowAxis& down = window.axes[0];
  return down.stride == 1 && down.input == down.output && down.pad_end >= 0 &&
         window.input_size() == window.output_size();
}

const char* convolve_in_bands(const PhasedFilter& filter, const Convolution& whole,
                              std::span<const Tensor> parts, Workspace& workspace) {
  const size_t axis = kFilterAxes + 2 - parts[0].rank();
  const WindowAxis& down = whole.axes[axis];
  Band rows(parts, workspace);
  const int64_t tile = kWinogradRows * down.dilation;
  const auto height = static_cast<int32_t>(std::min<int64_t>(
      ((rows.least_in_band() - 1) / (tile * down.stride) + 1) * tile, down.output));
  // Small images go whole, and several at a time.
  const bool is_cut = height < down.output;
  const size_t images =
      is_cut ? 1 : std::clamp<size_t>(rows.least_in_band() / down.input, 1, whole.batch);
  const int32_t reach = (height - 1) * down.stride + (down.kernel - 1) * down.dilation + 1;
  const int32_t span = is_cut ? std::min(reach, down.input) : down.input;
  rows.make_room(images * span);

  const char* method = nullptr;
  for (size_t image = 0; image < whole.batch; image += images) {
    for (int32_t row = 0; row < down.output;) {
      Convolution band = whole;
      WindowAxis& slide = band.axes[axis];
      const int32_t top = down.position(row, 0);
      const int32_t first = is_cut ? std::clamp(top, 0, down.input - 1) : 0;
      band.batch = std::min(images, whole.batch - image);
      slide.input = std::min(span, down.input - first);
      slide.output = std::min(height, down.output - row);
      slide.pad_begin = first - top;
      const size_t begin = image * down.input + first;
      band.x = rows.join(begin, begin + band.batch * slide.input);
      const size_t offset = image * whole.steps[0] + row * whole.steps[axis + 1];
      band.y += offset;
      if (band.residual) band.residual += offset;
      std::fill_n(band.steps, axis + 1, slide.output * whole.steps[axis + 1]);
      const char* used = filter.convolve(band, workspace);
      if (!method) method = used;
      row += slide.output;
    }
  }
  return method;
}

}  // namespace onnxlet

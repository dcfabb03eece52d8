// GatherBlockQuantized on the CPU.
#include <algorithm>
#include <cstring>

#include "kernels/elementwise/convert.h"
#include "ops/movement/indices.h"
#include "ops/quantized/gather_block_quantized_description.h"

namespace onnxlet {
namespace {

class GatherBlockQuantized final : public GatherBlockQuantizedDescription {
 public:
  using GatherBlockQuantizedDescription::GatherBlockQuantizedDescription;

  void run(RunCall& call) override {
    const Tensor& indices = call.input(Indices);
    Tensor& y = call.output();
    const int64_t length = shape_[axis_];
    const size_t inner = shape_.count(axis_ + 1);
    Tensor slice = call.temporary(DType::Float32, {static_cast<int64_t>(inner)});
    for (size_t i = 0; i < y.size() / inner; ++i) {
      const int64_t index = load_int(indices.type(), indices.raw(), i % indices.size());
      if (index < -length || index >= length) {
        // Unlike Gather's, such an index is no error.
        std::memset(slice.raw(), 0, slice.bytes());
      } else {
        const auto place =
            static_cast<size_t>(i / indices.size() * length + (index + length) % length);
        decode(call, place * inner, slice.elements<float>());
      }
      convert(DType::Float32, slice.raw(), y.type(), y.raw() + i * inner * size_of(y.type()),
              inner);
    }
  }

 private:
  void decode(const RunCall& call, size_t first, std::span<float> target) const {
    const Tensor& scales = call.input(Scales);
    const std::byte* codes = call.input(Data).raw();
    const auto row = static_cast<size_t>(shape_.back());
    for (size_t i = 0; i < target.size();) {
      const float scale =
          load_double(scales.type(), scales.raw(), block_place(first + i, scale_strides_));
      const float zero_point = call.has(ZeroPoints)
                                   ? load_double(code_type_, call.input(ZeroPoints).raw(),
                                                 block_place(first + i, zero_point_strides_))
                                   : center_;
      // Only along the last axis are a block's elements next to each other.
      const size_t column = (first + i) % row;
      const size_t run =
          block_axis_ + 1 == shape_.size() ? std::min(block() - column % block(), row - column) : 1;
      for (const size_t end = std::min(i + run, target.size()); i < end; ++i) {
        target[i] =
            (static_cast<float>(load_double(code_type_, codes, first + i)) - zero_point) * scale;
      }
    }
  }

  // Where an element's scale or zero point is.
  size_t block_place(size_t element, const Shape& strides) const {
    size_t place = 0;
    for (size_t axis = shape_.size(); axis-- > 0;) {
      const auto length = static_cast<size_t>(shape_[axis]);
      place += element % length / (axis == block_axis_ ? block() : 1) *
               static_cast<size_t>(strides[axis]);
      element /= length;
    }
    return place;
  }
};

constexpr OpRow kRows[] = {
    {"com.microsoft.GatherBlockQuantized",
     {1},
     {3, 4},
     GatherBlockQuantizedDescription::kCodes,
     make<GatherBlockQuantized>},
};

}  // namespace

OpRows gather_block_quantized_ops() { return kRows; }

}  // namespace onnxlet

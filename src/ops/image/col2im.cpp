// Col2Im.
#include <cstring>

#include "ops/image/window.h"
#include "ops/movement/indices.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class Col2Im final : public Op {
 public:
  explicit Col2Im(NodeReader& node) : attributes_(node, WindowAttributes::kDilations) {}

  void reshape(ReshapeCall& call) override {
    call.require_rank(0, 3);
    const Shape& input = call.shape(0);
    const Shape image = axis_list_input(call, 1);
    const Shape block = axis_list_input(call, 2);
    require(block.size() == image.size(), "block_shape {} does not fit image_shape {}", block,
            image);
    window_ = attributes_.on(image, block);
    const auto taps = static_cast<int64_t>(block.count());
    const Shape blocks = windowed_shape(window_, 1, 1, false).slice(2);
    require(input[1] % taps == 0 && input[2] == blocks.count(),
            "shape {} does not hold {} blocks of {}", input, blocks, block);
    Shape shape{input[0], input[1] / taps};
    shape.append(image);
    call.declare(0, call.type(0), shape);
  }

  void run(RunCall& call) override {
    const Tensor& input = call.input(0);
    Tensor& output = call.output();
    const DType type = output.type();
    std::memset(output.raw(), 0, output.bytes());
    const size_t plane = window_.input_size();
    const Tensor table = places(call);
    const std::span<const int32_t> all = table.elements<int32_t>();
    const std::byte* source = input.raw();
    std::byte* target = output.raw();
    for (size_t first = 0, from = 0; first < output.size(); first += plane) {
      for (const int32_t place : all) {
        if (place >= 0) add(type, source, from, target, first + place);
        ++from;
      }
    }
  }

 private:
  static void add(DType type, const void* source, size_t from, void* target, size_t to) {
    if (type == DType::Float32) {
      static_cast<float*>(target)[to] += static_cast<const float*>(source)[from];
    } else if (type == DType::Float64) {
      static_cast<double*>(target)[to] += static_cast<const double*>(source)[from];
    } else if (is_in(type, kComplex)) {
      for (size_t i = 0; i < 2; ++i) add(part_of(type), source, 2 * from + i, target, 2 * to + i);
    } else {
      const uint64_t sum = load_bits(type, target, to) + load_bits(type, source, from);
      store_int(type, target, to, static_cast<int64_t>(sum));
    }
  }

  // Where each element of one channel's columns goes; -1 for the padding.
  Tensor places(const RunCall& call) const {
    const auto blocks = static_cast<int32_t>(window_.output_size());
    Tensor table =
        call.temporary(DType::Int32, {static_cast<int64_t>(window_.kernel_size()), blocks});
    int32_t index = 0;
    for (int32_t& place : table.elements<int32_t>()) {
      int32_t tap = index / blocks;
      int32_t block = index++ % blocks;
      int32_t stride = 1;
      place = 0;
      for (size_t i = window_.rank; i-- > 0 && place >= 0;) {
        const WindowAxis& axis = window_.axes[i];
        const int32_t x = axis.position(block % axis.output, tap % axis.kernel);
        place = x >= 0 && x < axis.input ? place + x * stride : -1;
        stride *= axis.input;
        block /= axis.output;
        tap /= axis.kernel;
      }
    }
    return table;
  }

  WindowAttributes attributes_;
  Window window_;
};

constexpr OpRow kRows[] = {
    {"Col2Im", {18}, {3, 3}, kNumbers | kBool | kComplex, make<Col2Im>, kHalfAsFloat},
};

}  // namespace

OpRows col2im_ops() { return kRows; }

}  // namespace onnxlet

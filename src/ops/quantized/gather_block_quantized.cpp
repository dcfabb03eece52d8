// GatherBlockQuantized: a Gather that dequantizes only what it picks.
#include <algorithm>
#include <cstring>

#include "kernels/elementwise/convert.h"
#include "ops/movement/indices.h"
#include "ops/quantized/block_quantized.h"

namespace onnxlet {
namespace {

constexpr TypeSet kIntegerCodes = types(DType::Int4, DType::Uint4, DType::Uint8);
constexpr TypeSet kFloatCodes = (kFloat8s & ~types(DType::Float8e8m0)) | types(DType::Float4e2m1);

enum Input : uint8_t { Data, Indices, Scales, ZeroPoints };

class GatherBlockQuantized final : public Op {
 public:
  explicit GatherBlockQuantized(NodeReader& node)
      : gather_axis_(node.integer("gather_axis", 0)),
        quantize_axis_(node.integer("quantize_axis", 1)),
        bits_(read_bits(node)) {
    if (const int64_t size = node.integer("block_size", 128); size != 0) {
      block_size_ = checked_block_size(size);
    }
  }

  void reshape(ReshapeCall& call) override {
    call.require_type(Indices, kIndexTypes);
    call.require_type(Scales, kHalves | types(DType::Float32));
    shape_ = call.shape(Data);
    axis_ = resolve_axis(gather_axis_, shape_.size());
    block_axis_ = resolve_axis(quantize_axis_, shape_.size());
    code_type_ = call.type(Data);
    const bool is_bytes = code_type_ == DType::Uint8;
    if (is_bytes && bits_ < 8) code_type_ = bits_ == 2 ? DType::Uint2 : DType::Uint4;
    const auto per_element = static_cast<int64_t>(is_bytes ? 8 / bits_ : 1);
    shape_.back() *= per_element;
    shape_.count();
    center_ = is_bytes ? static_cast<float>(1 << (bits_ - 1)) : 0;

    Shape blocks = shape_;
    blocks[block_axis_] = static_cast<int64_t>((blocks[block_axis_] + block() - 1) / block());
    if (is_in(code_type_, kFloatCodes)) {
      require(!call.has(ZeroPoints), "{} has no zero points", code_type_);
      call.require_rank(Scales, shape_.size());
      require(call.shape(Scales)[block_axis_] == blocks[block_axis_],
              "the scales have shape {}, but the blocks {}", call.shape(Scales), blocks);
    } else {
      require(block_size_ > 0, "block_size may not be 0 for {}", call.type(Data));
      require(bits_of(code_type_) == bits_, "bits is {}, but the data is {}", bits_, code_type_);
      call.require_shape(Scales, blocks);
    }
    scale_strides_ = broadcast_strides(call.shape(Scales), blocks);
    blocks.back() = (blocks.back() + per_element - 1) / per_element;
    if (call.has(ZeroPoints)) {
      call.require_same_type(Data, ZeroPoints);
      call.require_shape(ZeroPoints, blocks);
    }
    blocks.back() *= per_element;
    zero_point_strides_ = blocks.strides();

    Shape shape = shape_.slice(0, axis_);
    shape.append(call.shape(Indices));
    shape.append(shape_.slice(axis_ + 1));
    call.declare(0, call.type(Scales), shape);
  }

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
  // With a block_size of 0, the whole axis is one block.
  size_t block() const { return block_size_ > 0 ? block_size_ : kMaxElements; }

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

  int64_t gather_axis_;
  int64_t quantize_axis_;
  size_t bits_;
  size_t block_size_ = 0;

  size_t axis_ = 0;
  size_t block_axis_ = 0;
  // The data as codes: a byte may hold several along the last axis.
  DType code_type_ = DType::Undefined;
  Shape shape_;
  float center_ = 0;
  Shape scale_strides_;
  Shape zero_point_strides_;
};

constexpr OpRow kRows[] = {
    {"com.microsoft.GatherBlockQuantized",
     {1},
     {3, 4},
     kIntegerCodes | kFloatCodes,
     make<GatherBlockQuantized>},
};

}  // namespace

OpRows gather_block_quantized_ops() { return kRows; }

}  // namespace onnxlet

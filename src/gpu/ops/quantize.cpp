// QuantizeLinear, DequantizeLinear and DynamicQuantizeLinear, and the operators on bytes that
// ops/quantized/byte_arithmetic.cpp describes.
//
// A thread writes four elements, so the last may write past a tensor's end. The pool's buffers have
// room for that.
#include <algorithm>

#include "gpu/kernel.h"
#include "gpu/ops/box.h"
#include "gpu/ops/parameter.h"
#include "ops/quantized/byte_arithmetic.h"
#include "ops/quantized/quantize_description.h"

namespace onnxlet::gpu {
namespace {

// Four bytes are a word, which any buffer holds whole. Wider vectors need a size that they divide.
Lanes lanes_of(const DeviceTensor& x) {
  return four_if(x.size() % 4 == 0 || is_in(x.type, kBytes));
}

void set_levels(Dispatch& dispatch, DType type) {
  const auto [low, high] = levels_of(type);
  dispatch.set("low", low).set("high", high);
}

void encode_linear(Dispatch& dispatch, EncodeCall& call, const ScaleBlocks& blocks) {
  const DeviceTensor x = call.input(0);
  if (x.size() > INT32_MAX - 4) decline("it has more elements than a shader counts");
  if (call.shape(1).count() > 1) {
    const auto inner = static_cast<int64_t>(blocks.is_blocked ? blocks.inner : 0);
    dispatch.set("inner", blocks.inner)
        .set("length", blocks.length)
        .set("block", blocks.block)
        .set4("steps", inner * blocks.count(), std::max<int64_t>(inner, 1), blocks.is_blocked)
        .define("VARIES", 1);
  }
  set_parameter(dispatch, call, "scale", 1, 1.0F);
  set_parameter(dispatch, call, "zero", 2, 0);
  dispatch.read("x", x, lanes_of(x))
      .write("y", call.output(), Lanes::Four)
      .set("size", x.size())
      .each(divide_up(x.size(), 4));
}

class Quantize final : public Described<QuantizeDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    const DType precision = precision_of(call);
    if (precision == DType::Float64) decline("it divides in float64");
    Dispatch dispatch(call, "quantize");
    set_levels(dispatch, call.output().type);
    dispatch.define("QUANTIZES", 1)
        .define("FLOAT16", precision == DType::Float16)
        .define("BFLOAT16", precision == DType::Bfloat16);
    encode_linear(dispatch, call, blocks_);
  }
};

class Dequantize final : public Described<DequantizeDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    call.method = "dequantize";
    Dispatch dispatch(call, "quantize");
    encode_linear(dispatch, call, blocks_);
  }
};

class DynamicQuantize final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    call.method = "dynamic_quantize";
    const DeviceTensor x = call.input(0);
    const size_t groups = std::clamp<size_t>(divide_up(x.size(), kShare), 1, kMostGroups);
    DeviceTensor values = x;
    if (groups > kMostRepeats) {
      values = call.temporary(DType::Float32, {2 * static_cast<int64_t>(groups)});
      Dispatch(call, "partial_ranges")
          .read("values", x, lanes_of(x))
          .write("ranges", values)
          .set("value_count", x.size())
          .groups(groups, kThreads);
    }
    const auto scalar = [&](size_t index, DType type) {
      return index < call.output_count() ? call.output(index) : call.temporary(type, {});
    };
    Dispatch(call, "dynamic_quantize")
        .read("values", values, four_if(groups <= kMostRepeats && x.size() % 4 == 0))
        .read("x", x, lanes_of(x))
        .write("y", call.output(), Lanes::Four)
        .write("y_scale", scalar(1, DType::Float32))
        .write("y_zero", scalar(2, DType::Uint8), Lanes::Four)
        .set("value_count", values.size())
        .set("size", x.size())
        .groups(groups, kThreads);
  }

 private:
  static constexpr size_t kThreads = 256;
  static constexpr size_t kShare = 8 * kThreads;
  static constexpr size_t kMostGroups = 512;
  // So many workgroups can each find the whole range in less time than a dispatch takes.
  static constexpr size_t kMostRepeats = 8;
};

class Lookup final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    const DeviceTensor y = call.output().bits();
    Dispatch(call, "lookup")
        .read("x", call.input(0).bits(), Lanes::Four)
        .read("table", call.input(1).bits())
        .write("y", y, Lanes::Four)
        .each(divide_up(y.size(), 4));
  }
};

class QuantizedAdd final : public ShapedByCpu {
 public:
  explicit QuantizedAdd(NodeReader& node)
      : ShapedByCpu(node), grids_(std::to_array(node.node().data_as<SumGrids>().grids)) {}

  void encode(EncodeCall& call) override {
    const DeviceTensor a = call.input(0);
    const DeviceTensor b = call.input(1);
    const DeviceTensor y = call.output();
    Dispatch dispatch(call, "quantized_add");
    if (a.size() != y.size() || b.size() != y.size()) {
      const Shape strides[] = {broadcast_strides(a.shape, y.shape),
                               broadcast_strides(b.shape, y.shape)};
      Box(y.shape, strides).set_in(dispatch);
      dispatch.set("size", y.size()).define("BROADCASTS", 1);
    }
    set_levels(dispatch, y.type);
    dispatch.read("a", a, Lanes::Four)
        .read("b", b, Lanes::Four)
        .write("y", y, Lanes::Four)
        .set4("zeros", grids_[0].zero, grids_[1].zero, grids_[2].zero)
        .set("a_scale", grids_[0].scale)
        .set("b_scale", grids_[1].scale)
        .set("y_scale", grids_[2].scale)
        .each(divide_up(y.size(), 4));
  }

 private:
  std::array<ByteGrid, 3> grids_;
};

constexpr TypeSet kLinearTypes =
    kReals | kBytes | kPackedIntegers | types(DType::Int16, DType::Uint16, DType::Int32);

constexpr KernelRow kRows[] = {
    {"DequantizeLinear", kLinearTypes, make_kernel<Dequantize>},
    {"DynamicQuantizeLinear", types(DType::Float32, DType::Uint8), make_kernel<DynamicQuantize>},
    {"QuantizeLinear", kLinearTypes, make_kernel<Quantize>},
    {"onnxlet.Lookup", kBytes, make_kernel<Lookup>},
    {"onnxlet.QuantizedAdd", kBytes, make_kernel<QuantizedAdd>},
};

}  // namespace

KernelRows quantize_kernels() { return kRows; }

}  // namespace onnxlet::gpu

// The operators whose weights are codes of a few bits, in blocks with a scale each.
#include "gpu/kernel.h"
#include "gpu/ops/deferred_product.h"
#include "kernels/elementwise/convert.h"
#include "ops/movement/indices.h"
#include "ops/quantized/gather_block_quantized_description.h"
#include "ops/quantized/matmul_bnb4_description.h"
#include "ops/quantized/matmul_nbits_description.h"

namespace onnxlet::gpu {
namespace {

CodedWeights coded(EncodeCall& call, const NBitWeights& form) {
  using enum NBitWeights::Input;
  CodedWeights weights{call.input(Codes), form.are_omitted(call) ? 0 : form.depth,
                       form.columns,      form.bits,
                       form.block_size,   form.blocks() * form.block_size};
  weights.scales = call.input(Scales);
  if (call.has(ZeroPoints)) {
    const DType type = call.type(ZeroPoints);
    weights.zero_points = call.input(ZeroPoints);
    weights.zero_point_steps[1] = static_cast<size_t>(form.shape_of(ZeroPoints, type)[1]) *
                                  (type == DType::Uint8 ? 8 / form.bits : 1);
  }
  return weights;
}

// For shaders/lenient_index.wgsl.
void read_indices(Dispatch& dispatch, const DeviceTensor& indices) {
  dispatch.read("indices", indices).define("LONG_INDICES", indices.type == DType::Int64);
}

// Sums are in float32 at every accuracy_level, which only allows less.
class MatMulNBits final : public Described<MatMulNBitsDescription> {
 public:
  explicit MatMulNBits(NodeReader& node)
      : Described(node), may_defer_(may_defer_product(node.node())) {}

  void encode(EncodeCall& call) override {
    CodedWeights weights = coded(call, weights_);
    const Tensor* order = weights.depth > 0 ? call.on_host(BlockIndices) : nullptr;
    if (order && weights_.block_indices(*order)) weights.block_indices = call.upload(*order);
    Epilogue epilogue{call.output()};
    if (call.has(Bias)) epilogue.bias = call.input(Bias);
    multiply_or_defer(call, weights, epilogue, may_defer_);
  }

 private:
  bool may_defer_;
};

class MatMulBnb4 final : public Described<MatMulBnb4Description> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    CodedWeights weights{call.input(1), depth(), columns(), 4, block_size_};
    if (!is_transposed_) {
      weights.column_step = 1;
      weights.depth_step = k_;
    }
    weights.scales = call.input(2);
    weights.codebook = &numbers_;
    const DeviceTensor y = call.output();
    multiply_coded(call, y.size() / columns(), call.input(0), weights, {y});
  }
};

class GatherNBits final : public Described<GatherNBitsDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    const DeviceTensor y = call.output();
    Dispatch dispatch(call, "gather_nbits");
    read_indices(dispatch, call.input(0));
    coded(call, weights_).set_in(dispatch);
    // Omitted weights have no column to pick, and so give zeros.
    dispatch.write("y", y)
        .set("depth", weights_.depth)
        .set("columns", weights_.are_omitted(call) ? 0 : weights_.columns)
        .each(y.size());
  }
};

class GatherBlockQuantized final : public Described<GatherBlockQuantizedDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    const auto as_codes = [&](Input input) {
      return DeviceTensor{code_type_, {}, call.input(input).buffer};
    };
    const DeviceTensor y = call.output();
    Dispatch dispatch(call, "gather_blocks");
    read_indices(dispatch, call.input(Indices));
    dispatch.read("codes", as_codes(Data)).read("scales", call.input(Scales));
    if (call.has(ZeroPoints)) dispatch.read("zero_points", as_codes(ZeroPoints));
    if (is_in(code_type_, kFloatCodes)) dispatch.read("numbers", call.upload(numbers()));
    dispatch.write("y", y)
        .set("picks", call.shape(Indices).count())
        .set("length", shape_[axis_])
        .set("inner", shape_.count(axis_ + 1))
        .set("rank", shape_.size())
        .set("block_axis", block_axis_)
        .set("block_size", block())
        .set("center", center_)
        .set_list("sizes", shape_)
        .set_list("scale_steps", scale_strides_)
        .set_list("zero_point_steps", zero_point_strides_)
        .each(y.size());
  }

 private:
  // What each code of a small float stands for.
  Tensor numbers() const {
    Tensor table(DType::Float32, {int64_t{1} << bits_of(code_type_)});
    for (size_t i = 0; i < table.size(); ++i) {
      const auto code = static_cast<std::byte>(i);
      table.data<float>()[i] = static_cast<float>(load_double(code_type_, &code, 0));
    }
    return table;
  }
};

constexpr TypeSet kCoded = kReals | types(DType::Uint8);

constexpr KernelRow kRows[] = {
    {"com.microsoft.GatherBlockQuantized",
     kReals | kIndexTypes | GatherBlockQuantizedDescription::kCodes,
     make_kernel<GatherBlockQuantized>, 0, Weight::Light, Halves::None, kWeightsAt<2>},
    {"com.microsoft.MatMulBnb4", kCoded, make_kernel<MatMulBnb4>, 0, Weight::Heavy, Halves::All,
     kWeightsAt<2>},
    {"com.microsoft.MatMulNBits", kCoded, make_kernel<MatMulNBits>, 1U << NBitWeights::BlockIndices,
     Weight::Heavy, Halves::All, kWeightsAt<2>},
    {"onnxlet.GatherNBits", kCoded | kIndexTypes, make_kernel<GatherNBits>, 0, Weight::Light,
     Halves::None, kWeightsAt<2>},
};

}  // namespace

KernelRows nbits_kernels() { return kRows; }

}  // namespace onnxlet::gpu

// RotaryEmbedding of the standard and of com.microsoft, and MRotaryEmbedding.
#include "gpu/kernel.h"
#include "gpu/ops/head_rows.h"
#include "ops/attention/rotary_embedding_description.h"

namespace onnxlet::gpu {
namespace {

class RotaryEmbedding final : public Described<RotaryEmbeddingDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    const RowsPart part{
        .fresh = {call.input(0), layout_}, .target = {call.output(), layout_}, .rotates = true};
    write_rows(call, {&part, 1}, {.rotation = &rotation_, .ids_input = ids_input_});
  }
};

using enum RotaryEmbeddingDescription::Form;

constexpr TypeSet kTypes = kReals | types(DType::Int64);

constexpr KernelRow kRows[] = {
    {"RotaryEmbedding", kTypes, make_kernel<RotaryEmbedding, Standard>},
    {"com.microsoft.MRotaryEmbedding", kTypes, make_kernel<RotaryEmbedding, Multimodal>},
    {"com.microsoft.RotaryEmbedding", kTypes, make_kernel<RotaryEmbedding, Microsoft>},
};

}  // namespace

KernelRows rotary_embedding_kernels() { return kRows; }

}  // namespace onnxlet::gpu

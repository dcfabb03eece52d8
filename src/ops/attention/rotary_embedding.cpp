// The rotary embeddings on the CPU.
#include "ops/attention/delivery.h"
#include "ops/attention/rotary_embedding_description.h"
#include "ops/attention/rotation.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class RotaryEmbedding final : public RotaryEmbeddingDescription {
 public:
  using RotaryEmbeddingDescription::RotaryEmbeddingDescription;

  void run(RunCall& call) override {
    const int64_t* ids = call.has(ids_input_) ? call.input(ids_input_).data<int64_t>() : nullptr;
    const Tensor result = result_for(call, 0, DType::Float32);
    const auto position = [&](size_t batch, size_t token) {
      return rotation_.row_of(ids, batch, token);
    };
    rotate_heads(call, rotation_, layout_, call.converted(call.input(0), DType::Float32),
                 layout_.in(result), position);
    deliver(call, 0, result);
  }
};

using Form = RotaryEmbeddingDescription::Form;

constexpr TypeSet kTypes = kHalves | types(DType::Float32);
constexpr Traits kTraits = kKeepsShape | kWidens;

constexpr OpRow kRows[] = {
    {"RotaryEmbedding", {23}, {3, 4}, kTypes, make<RotaryEmbedding, Form::Standard>, kTraits},
    {"com.microsoft.RotaryEmbedding",
     {1},
     {4, 4},
     kTypes,
     make<RotaryEmbedding, Form::Microsoft>,
     kTraits},
    {"com.microsoft.MRotaryEmbedding",
     {1},
     {4, 4},
     kTypes,
     make<RotaryEmbedding, Form::Multimodal>,
     kTraits},
};

}  // namespace

OpRows rotary_embedding_ops() { return kRows; }

}  // namespace onnxlet

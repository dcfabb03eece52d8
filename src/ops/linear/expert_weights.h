// The CPU's form of one layer of a mixture's experts.
#pragma once

#include <optional>

#include "kernels/gemm/half_gemm.h"
#include "kernels/nbit/nbit_gemm.h"
#include "ops/linear/moe_description.h"

namespace onnxlet {

// Weights, scales and zero points are each packed once if they are constants. Otherwise those of
// an expert are packed whenever it is used.
class ExpertWeights {
 public:
  ExpertWeights(NodeReader& node, const ExpertLayer& layer);

  // y = x W + bias for one expert, on dense rows. The layer has its sizes by now.
  void multiply(const RunCall& call, const ExpertLayer& layer, size_t expert, size_t rows,
                const float* x, float* y) const;

 private:
  // One expert's share of one input. Just one member is set.
  struct Packed {
    Buffer quantized;
    PackedMatrix floats;
    std::optional<HalfMatrix> halves;
  };

  static NBitFormat format_of(const ExpertLayer& layer);
  static Packed pack(const ExpertLayer& layer, size_t part, const Tensor& tensor, size_t expert);

  std::shared_ptr<const std::vector<Packed>> packed_[ExpertLayer::kBias];
};

}  // namespace onnxlet

// What an operator implements to run on the GPU, and its row in the table. A file in ops/ includes
// this and its operator's description.
#pragma once

#include "gpu/dispatch.h"
#include "ops/op.h"

namespace onnxlet::gpu {

// Its constructor takes a NodeReader, which shows no constants. The node has been checked already,
// so attributes may be left unread.
class Kernel {
 public:
  virtual ~Kernel() = default;

  // As Op::reshape. It may read the elements of the row's `host_inputs` alone.
  virtual void reshape(ReshapeCall& call) = 0;

  // Appends the commands that compute the outputs. It is skipped when all outputs are declared,
  // and each is empty or a view.
  virtual void encode(EncodeCall& call) = 0;

  // The order of axes in which `EncodeCall::input` is to give an input of this rank, or none for
  // its own. A constant is permuted once, before it is uploaded.
  virtual Shape axis_order(size_t /*input*/, size_t /*rank*/) const { return {}; }
};

// A kernel for an operator that has a description.
template <class Description>
class Described : public Kernel, protected Description {
 public:
  template <class... Args>
  explicit Described(NodeReader& node, Args... args) : Description(node, args...) {}

  void reshape(ReshapeCall& call) override { Description::reshape(call); }
};

// A kernel that leaves `reshape` to the CPU's operator, where that does little else.
class ShapedByCpu : public Kernel {
 public:
  explicit ShapedByCpu(NodeReader& node);

  void reshape(ReshapeCall& call) override { op_->reshape(call); }

 protected:
  template <class T>
  const T& op() const {
    return dynamic_cast<const T&>(*op_);
  }

 private:
  std::unique_ptr<Op> op_;
};

template <class T, auto... Args>
Kernel* make_kernel(NodeReader& node) {
  return new T(node, Args...);
}

// The types that a shader reads as f32, and all that it can read and write.
inline constexpr TypeSet kReals = kHalves | types(DType::Float32);
inline constexpr TypeSet kMovable = kNumbers | kBool | kFloat8s | types(DType::Complex64);

// As `host_inputs`.
inline constexpr uint32_t kAllButFirst = ~1U;

// As `weight_inputs`.
template <size_t... Inputs>
inline constexpr uint32_t kWeightsAt = ((1U << Inputs) | ...);

enum class Weight : uint8_t {
  Light,  // about as quick as copying its inputs
  Heavy,  // worth a trip to the GPU by itself
  None,   // it only names its input anew, wherever that lies
};

// Which of its float32 activations may be narrowed: see layout.h.
enum class Halves : uint8_t { None, Output, All };

struct KernelRow {
  const char* name;  // as Node::op, at every opset
  TypeSet types;     // of every output, and of every input that is not for the host
  Kernel* (*create)(NodeReader& node);
  // A bit for each input whose elements it needs on the host. The top bit stands for all later.
  uint32_t host_inputs = 0;
  Weight weight = Weight::Light;
  Halves halves = Halves::None;
  // A bit for each input that its shaders read in any float type, whatever `reshape` was told.
  // `EncodeCall::input` may then give a float32 constant in 16 bits: see narrow_weights.h.
  uint32_t weight_inputs = 0;
  // A bit for each input that it takes from either side, but more cheaply from the host. The small
  // nodes that compute such an input stay on the CPU.
  uint32_t checked_inputs = 0;

  bool reads_on_host(size_t input) const {
    return (host_inputs >> (input < 31 ? input : 31) & 1) != 0;
  }
  bool takes_any_float(size_t input) const {
    return input < 32 && (weight_inputs >> input & 1) != 0;
  }
};

// What each family's file returns. ops/families.inc lists the families.
using KernelRows = std::span<const KernelRow>;

}  // namespace onnxlet::gpu

#include "ops/reshaper.h"

#include <algorithm>

#include "core/elements.h"

namespace onnxlet {
namespace {

// Longer inputs that `reshape` reads are not remembered, and it is called at every run.
constexpr size_t kMostRememberedElements = 2 * kMaxRank;

bool has_bit(uint32_t bits, size_t index) { return (bits >> std::min<size_t>(index, 31) & 1) != 0; }

// Gives `accept` the words that tell these inputs from others, while it returns true. Returns
// false if it stopped early, or if there are no such words.
template <class Accept>
bool visit_signature(Call::Inputs inputs, uint32_t constants, uint32_t read, Accept accept) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i] || has_bit(constants, i)) continue;
    if (!inputs[i]->is_tensor()) return false;
    const Tensor& tensor = has_bit(read, i) ? inputs[i]->tensor() : inputs[i]->header();
    if (!accept(static_cast<int64_t>(tensor.rank() << 8 | static_cast<size_t>(tensor.type())))) {
      return false;
    }
    for (const int64_t dim : tensor.shape()) {
      if (!accept(dim)) return false;
    }
    if (!has_bit(read, i)) continue;
    if (tensor.size() > kMostRememberedElements || is_in(tensor.type(), kString | kComplex)) {
      return false;
    }
    for (size_t e = 0; e < tensor.size(); ++e) {
      if (!accept(static_cast<int64_t>(load_bits(tensor.type(), tensor.raw(), e)))) return false;
    }
  }
  return true;
}

}  // namespace

Reshaper::Reshaper(const NodeReader& node) : declared_(node.output_count()) {
  for (size_t i = 0; i < std::min<size_t>(node.input_count(), 31); ++i) {
    if (node.constant(i)) constant_inputs_ |= 1U << i;
  }
}

Reshaper::Reshaper(Reshaper&&) noexcept = default;
Reshaper::~Reshaper() = default;

bool Reshaper::is_as_last_time(Call::Inputs inputs) const {
  const int64_t* next = signature_.data();
  const int64_t* end = next + signature_.size();
  return is_reshaped_ && visit_signature(inputs, constant_inputs_, inputs_read_, [&](int64_t word) {
           return next != end && *next++ == word;
         });
}

std::span<const Declaration> Reshaper::operator()(Call::Inputs inputs,
                                                  FunctionRef<void(ReshapeCall&)> reshape) {
  if (is_as_last_time(inputs)) return declared_;
  is_reshaped_ = false;
  for (Declaration& output : declared_) output = {};
  ReshapeCall call(inputs, declared_);
  reshape(call);
  inputs_read_ = call.inputs_read_;
  in_place_ = call.in_place_;
  signature_.clear();
  is_reshaped_ = visit_signature(inputs, constant_inputs_, inputs_read_, [&](int64_t word) {
    signature_.push_back(word);
    return true;
  });
  return declared_;
}

}  // namespace onnxlet

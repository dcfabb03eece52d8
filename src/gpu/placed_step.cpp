#include "gpu/placed_step.h"

#include <algorithm>

#include "core/axes.h"
#include "gpu/layout.h"
#include "gpu/narrow_weights.h"
#include "gpu/ops/copy.h"
#include "gpu/survey.h"
#include "gpu/table.h"
#include "graph/narrow_original.h"
#include "kernels/movement/strided_copy.h"

namespace onnxlet::gpu {
namespace {

// The CPU is done with so many elements before a dispatch is encoded.
constexpr size_t kSmallElements = 1024;
// A decoder's mask has an int64 for each token. Were it moved when it grows, a generation would
// stop to compile shaders, and then wait for the lengths that come of it.
constexpr size_t kMostTokens = 1 << 18;

Tensor transposed(const Tensor& tensor, const Shape& order, Workspace& workspace) {
  if (order.empty()) return tensor;
  Tensor result(tensor.type(), tensor.shape().permuted(order));
  if (result.size() == 0) return result;
  StridedCopy::transpose(size_of(tensor.type()), tensor.shape(), order)(tensor.raw(), result.raw(),
                                                                        workspace);
  return result;
}

bool is_small_and_on_host(const Value* value) {
  if (!value) return true;
  const Tensor& header = value->header();
  return header.has_data() &&
         header.size() <= (header.type() == DType::Int64 ? kMostTokens : kSmallElements);
}

// Some operators make a large tensor from a short list.
bool gives_little(Call::Inputs inputs, Instance& on_cpu) {
  if ((on_cpu.traits() & (kShapedByValues | kShapedByAllValues)) == 0) return true;
  return std::ranges::all_of(on_cpu.infer(inputs),
                             [](const Tensor& output) { return output.size() <= kSmallElements; });
}

}  // namespace

PlacedStep::PlacedStep(const Node& node, Device& device, Workspace& workspace)
    : device_(device),
      loading_(workspace),
      obstacle_(lasting_obstacle(node, device.limits())),
      prefers_host_(node.scratch == kPrefersHost) {
  if (obstacle_.empty() && node.scratch == kSmallIsland) {
    obstacle_ = "it and its neighbours do too little to repay the trip";
  }
  if (!obstacle_.empty()) return;
  row_ = find_kernel_row(node);
  NodeReader reader(node, false);
  try {
    kernel_.reset(row_->create(reader));
  } catch (const Error& error) {
    if (error.code != Code::Unsupported) throw;
    obstacle_ = error.message;
    return;
  }
  reshaper_.emplace(reader);
  may_narrow_output_ = device.limits().has_float16 && gpu::may_narrow_output(node);
  for (const Edge* input : node.inputs()) may_narrow_.push_back(may_be_narrowed(input));
}

Value PlacedStep::hold(size_t input, Constant& constant) {
  const Tensor& tensor = constant.tensor;
  const bool is_small = tensor.bytes() <= kSmallConstantBytes;
  const bool is_for_shapes = prefers_host_ && is_small && tensor.type() == DType::Int64;
  const Shape order = kernel_->axis_order(input, tensor.rank());
  // What stays on the host is uploaded if a run needs it.
  if (reads_on_host(input) || is_for_shapes || (tensor.size() <= 1 && order.empty())) return tensor;

  Constant* original = may_narrow_[input] ? narrow_original(constant) : nullptr;
  const DType type = original             ? original->tensor.type()
                     : may_narrow_[input] ? narrowest_type(tensor)
                                          : tensor.type();
  const Value& uploaded = upload(original ? *original : constant, type, order);
  Value kept(is_small ? tensor : tensor.placeholder());
  if (order.empty() && type == tensor.type()) {
    kept.set_remote(uploaded.remote());
  } else {
    permuted_.resize(std::max(permuted_.size(), input + 1));
    permuted_[input] = std::make_shared<Value>(uploaded);
  }
  return kept;
}

const Value& PlacedStep::upload(Constant& constant, DType type, const Shape& order) {
  const std::string key = format("gpu {} {}", type, order);
  auto form = std::ranges::find(constant.forms, key, &Constant::Form::key);
  if (form == constant.forms.end()) {
    const Tensor source = transposed(converted(constant.tensor, type), order, loading_);
    const DeviceTensor copy{type, source.shape(), device_.create(source.bytes())};
    device_.upload(source, *copy.buffer);
    form = constant.forms.insert(form, {key, std::make_shared<Value>(to_value(copy))});
  }
  return *static_cast<const Value*>(form->data.get());
}

std::string PlacedStep::obstacle(Call::Inputs inputs, Instance& on_cpu) const {
  if (!kernel_) return obstacle_;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i]) continue;
    if (!inputs[i]->is_tensor()) return "its shader takes only tensors";
    const DType type = inputs[i]->header().type();
    if (!reads_on_host(i) && !is_in(type, row_->types)) return wrong_type(type);
  }
  // The CPU's operator says what is wrong.
  if (!on_cpu.takes(inputs)) return "its input has a wrong type";
  const bool is_small = prefers_host_ && std::ranges::all_of(inputs, is_small_and_on_host);
  return is_small && gives_little(inputs, on_cpu) ? kIsShapeArithmetic : "";
}

PlacedStep::Encoded PlacedStep::encode(Call::Inputs inputs, std::span<Value* const> outputs,
                                       Pool& pool, size_t node, uint32_t overflow_flag) {
  const std::span<const Declaration> declared =
      (*reshaper_)(inputs, [&](ReshapeCall& call) { kernel_->reshape(call); });
  bool has_work = false;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& wanted = declared[i].placeholder;
    if (declared[i].storage == Declaration::Storage::Undeclared) {
      has_work = true;
    } else if (!is_in(wanted.type(), row_->types)) {
      decline(wrong_type(wanted.type()).c_str());
    } else if (declared[i].storage == Declaration::Storage::View) {
      *outputs[i] = Tensor(wanted.type(), wanted.shape(), inputs[0]->tensor().buffer());
      outputs[i]->set_remote(inputs[0]->remote());
    } else {
      *outputs[i] = wanted.size() > 0 ? wanted : Tensor(wanted.type(), wanted.shape());
      has_work = has_work || wanted.size() > 0;
    }
  }
  if (!has_work) return {"", {}};
  if (overflow_flag != 0 && declared[0].storage == Declaration::Storage::Fresh &&
      declared[0].placeholder.type() == DType::Float32) {
    outputs[0]->set_remote(pool.take(DType::Float16, outputs[0]->header().shape()).buffer);
    outputs[0]->remote()->overflow_flag = overflow_flag;
  }

  std::vector<std::shared_ptr<Value>> arranged = permuted_;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i] || permuted(i)) continue;
    const Shape order = kernel_->axis_order(i, inputs[i]->header().rank());
    if (order.empty()) continue;
    EncodeCall call(inputs, {}, outputs, pool, node);
    arranged.resize(std::max(arranged.size(), i + 1));
    arranged[i] = std::make_shared<Value>(to_value(transpose(call, call.input(i), order)));
  }
  EncodeCall call(inputs, arranged, outputs, pool, node);
  kernel_->encode(call);
  return {call.method ? call.method : "", std::move(call.fault_reports())};
}

Value* PlacedStep::permuted(size_t input) const {
  return input < permuted_.size() ? permuted_[input].get() : nullptr;
}

void PlacedStep::restore(size_t input, Value& value, Workspace& workspace) const {
  Tensor& copy = permuted_[input]->tensor();
  const Shape order = inverse(kernel_->axis_order(input, copy.rank()));
  value = converted(transposed(copy, order, workspace), value.header().type());
  copy = copy.placeholder();
}

}  // namespace onnxlet::gpu

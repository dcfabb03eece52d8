#include "runtime/session.h"

#include "runtime/plan.h"

namespace onnxlet {

Session::Session(std::vector<Port> inputs, std::vector<Port> outputs, std::unique_ptr<Plan> plan,
                 WrittenModel model, std::unique_ptr<Accelerator> accelerator, ThreadPool& threads)
    : inputs_(std::move(inputs)),
      outputs_(std::move(outputs)),
      workspace_(threads),
      accelerator_(std::move(accelerator)),
      plan_(std::move(plan)),
      model_(std::move(model)) {
  for (Port& port : inputs_) port.edge = nullptr;
  for (Port& port : outputs_) port.edge = nullptr;
}

Session::~Session() = default;

void Session::make_room_for(std::span<const Value> feeds) {
  uint64_t elements = 0;
  for (const Value& feed : feeds) elements += feed.is_tensor() ? feed.header().size() : 0;
  if (elements > fed_elements_) workspace_.pool().clear();
  fed_elements_ = elements;
}

}  // namespace onnxlet

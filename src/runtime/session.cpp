#include "runtime/session.h"

#include "runtime/plan.h"

namespace onnxlet {

Session::Session(std::vector<Port> inputs, std::vector<Port> outputs, std::unique_ptr<Plan> plan,
                 std::vector<std::byte> model, std::unique_ptr<Accelerator> accelerator,
                 ThreadPool& threads)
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

}  // namespace onnxlet

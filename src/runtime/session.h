// A loaded model.
#pragma once

#include <memory>
#include <vector>

#include "core/value.h"
#include "core/workspace.h"
#include "graph/graph.h"
#include "runtime/accelerator.h"
#include "runtime/rehearsal.h"

namespace onnxlet {

struct Plan;

class Session {
 public:
  Session(std::vector<Port> inputs, std::vector<Port> outputs, std::unique_ptr<Plan> plan,
          WrittenModel model, std::unique_ptr<Accelerator> accelerator, ThreadPool& threads);
  ~Session();

  // Names and declared types; their edges are gone.
  const std::vector<Port>& inputs() const { return inputs_; }
  const std::vector<Port>& outputs() const { return outputs_; }

  // Feeds are best allocated here, so that a steady run allocates nothing.
  Workspace& workspace() { return workspace_; }
  // To be called as a run starts. Larger feeds than the last run's would leave the pool's blocks
  // idle beside new ones, so it lets go of them.
  void make_room_for(std::span<const Value> feeds);
  Plan& plan() { return *plan_; }
  // Null in a session for the CPU alone.
  Accelerator* accelerator() { return accelerator_.get(); }
  const WrittenModel& model() const { return model_; }

 private:
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  Workspace workspace_;
  std::unique_ptr<Accelerator> accelerator_;
  std::unique_ptr<Plan> plan_;
  WrittenModel model_;
  uint64_t fed_elements_ = 0;  // in the last run
};

}  // namespace onnxlet

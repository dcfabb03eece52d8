#include "gpu/accelerator.h"

#include "gpu/executor.h"
#include "gpu/packed_projections.h"
#include "gpu/placed_step.h"

namespace onnxlet::gpu {
namespace {

class Gpu final : public Accelerator {
 public:
  Gpu(Device& device, Policy policy) : pool_(device), policy_(policy) {}

  void survey(Graph& graph) override {
    const Limits& limits = pool_.device().limits();
    graph.for_each_graph([&](Graph& level) { pack_projections(level, limits); });
    survey_graph(graph, policy_, limits);
    pool_.device().require_room(bytes_for_gpu(graph, limits));
  }

  std::unique_ptr<Placement> place(const Node& node, Workspace& workspace) override {
    return std::make_unique<PlacedStep>(node, pool_.device(), workspace);
  }

  std::unique_ptr<DeviceRun> begin_run(Workspace& workspace,
                                       std::span<const Fetch> fetches) override {
    return std::make_unique<Executor>(pool_, workspace, fetches);
  }

 private:
  Pool pool_;
  Policy policy_;
};

}  // namespace

std::unique_ptr<Accelerator> make_accelerator(Device& device, Policy policy) {
  return std::make_unique<Gpu>(device, policy);
}

}  // namespace onnxlet::gpu

// The executor: one run of a session, which can pause between nodes.
#pragma once

#include <memory>
#include <vector>

#include "core/value.h"
#include "runtime/profiler.h"
#include "runtime/session.h"

namespace onnxlet {

struct Frame;
struct Step;

// All its state, that of If and Loop too, is on the heap. Several runs of one session may be under
// way at once, and dropping one cancels it. The session must outlive it.
class Run {
 public:
  // One feed for each input of the session; throws if one is not as the model declares it.
  // A feed that nothing else shares may be overwritten.
  // `fetches` says where each output is to end up, and must outlive the run. Steps that only
  // skipped outputs need are not run, and those outputs may have no value.
  Run(Session& session, std::vector<Value> feeds, Profile* profile = nullptr,
      std::span<const Fetch> fetches = {});
  ~Run();

  // Runs nodes until the end, or for about this long. Returns whether it has reached the end.
  // With an accelerator, its commands are to be carried out before the next call.
  // After it throws, the run can only be dropped.
  bool advance(double milliseconds);
  void finish();

  // At the end: one value for each output of the session. They may share memory with feeds and
  // constants, so they are not to be written to.
  std::vector<Value>& outputs() { return values_; }

 private:
  void start_over();
  void enter(Plan& plan);
  void leave();
  // These return false if the run must wait for the accelerator.
  bool step();
  bool execute(Step& step);
  bool resume(Step& step);
  void complete(const Step& step);
  [[noreturn]] void fail_in_step();

  Session& session_;
  std::optional<Profiler> profiler_;
  std::span<const Fetch> fetches_;
  std::vector<bool> needless_;  // as needless_steps gives them, for the main graph
  std::unique_ptr<DeviceRun> device_;
  std::vector<Frame> frames_;
  std::vector<Value> feeds_;   // with an accelerator
  std::vector<Value> values_;  // arguments and results, on their way into or out of a frame
  std::vector<Value*> operands_;
  std::vector<Value> outlines_;  // of the feeds, for a rehearsal
};

}  // namespace onnxlet

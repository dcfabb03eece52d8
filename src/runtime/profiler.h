// Writes a run's profile. The time that it takes to look through outputs is left out of the
// records.
#pragma once

#include <span>
#include <vector>

#include "runtime/accelerator.h"
#include "runtime/profile.h"

namespace onnxlet {

class Profiler {
 public:
  explicit Profiler(Profile& profile) : profile_(profile) {}

  // Adds the record of a step that is about to run.
  NodeRecord& begin(const Step& step, std::span<Value* const> inputs);
  // That record's place in the profile.
  size_t place() const { return profile_.size() - 1; }
  // For a step that must wait, and will begin again.
  void cancel() { profile_.pop_back(); }
  void start_over();
  void end(const Step& step, std::span<Value* const> outputs);

  // Outputs on an accelerator are read back many at a time, so that it gets long lists of work as
  // in any run. This does so if enough have come together, or at the end of the run. It returns
  // false if the run must pause, and then call it again.
  bool catch_up(DeviceRun& device, bool is_at_end);

 private:
  struct Unread {
    size_t place;
    Value value;
  };

  double clock() const { return now_ms() - own_ms_; }

  Profile& profile_;
  double own_ms_ = 0;
  std::vector<Unread> unread_;
  uint64_t unread_bytes_ = 0;
  std::optional<double> waiting_since_;
};

}  // namespace onnxlet

#include "exhaust.h"

#include <optional>

#include "allocator.h"
#include "core/error.h"
#include "message.h"
#include "whole_model.h"

namespace onnxlet {
namespace {

struct Trial {
  std::string answer_of(Session& session) const {
    return encoded(run_session(session, MessageReader(feeds).values()));
  }

  // Returns whether the model makes enough allocations for the rule to strike.
  bool suffers(Shortage::Rule rule) const {
    std::vector<Value> values = MessageReader(feeds).values();
    std::unique_ptr<Session> session;
    std::optional<Error> error;
    bool has_struck = false;
    {
      const Shortage shortage(rule);
      try {
        session = load_session(model, {.optimize = optimize});
        values = run_session(*session, std::move(values));
      } catch (...) {
        error = current_error();
      }
      has_struck = shortage.has_struck();
    }
    const size_t index = rule.first_failure;
    if (error) {
      require(error->code == Code::OutOfMemory, "allocation {}: {}", index, error->message);
    } else {
      require(encoded(values) == answer, "allocation {} failed unnoticed", index);
    }
    require(!session || answer_of(*session) == answer, "allocation {} broke the session", index);
    return has_struck;
  }

  std::string_view model;
  bool optimize;
  std::string_view feeds;
  std::string answer{};
};

}  // namespace

size_t exhaust(std::string_view model, bool optimize, std::string_view feeds) {
  const std::unique_ptr<Session> bystander = load_session(model, {.optimize = optimize});
  Trial trial{model, optimize, feeds};
  trial.answer = trial.answer_of(*bystander);
  size_t failures = 0;
  for (const bool lasts : {false, true}) {
    for (size_t index = 0;; ++index, ++failures) {
      const int64_t before = live_allocations();
      const bool has_struck = trial.suffers({index, lasts});
      require(live_allocations() == before, "allocation {} leaks when it fails", index);
      require(trial.answer_of(*bystander) == trial.answer, "allocation {} broke another session",
              index);
      if (!has_struck) break;
    }
  }
  return failures;
}

}  // namespace onnxlet

// Runs a model three times, for one answer, and then with resident feeds.
#include "runtime/run.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <ranges>

#include "allocator.h"
#include "core/error.h"
#include "fuzz/feeds.h"
#include "fuzz/mutator.h"
#include "message.h"
#include "whole_model.h"

namespace onnxlet {
namespace {

// Small enough that no honest operator takes long to fill one.
constexpr size_t kMostBytes = 1 << 20;

// The outputs, unless the run takes long: a Loop need not end.
std::optional<std::string> run_briefly(Session& session, std::string_view feeds) {
  Run run(session, MessageReader(feeds).values());
  if (!run.advance(100)) return {};
  return encoded(run.outputs());
}

// As a decoder is run: each cache that comes out with room to grow is fed to the next step.
void run_resident(Session& session, std::vector<Value> feeds) {
  for (Value& feed : feeds) feed.mark_resident();
  for (int step = 0; step < 4; ++step) {
    Run run(session, feeds);
    if (!run.advance(100)) return;
    // Caches come last, and in one order, among both inputs and outputs.
    auto feed = feeds.rbegin();
    for (const Value& output : run.outputs() | std::views::reverse) {
      if (!output.reserve()) continue;
      feed = std::find_if(feed, feeds.rend(), [](const Value& each) {
        return each.is_tensor() && each.header().rank() == 4;
      });
      if (feed != feeds.rend()) *feed++ = output;
    }
    if (feed == feeds.rbegin()) return;
  }
}

bool may_be_random(std::string_view model) {
  const auto has = [&](std::string_view name) { return model.find(name) != model.npos; };
  return has("Random") || has("Bernoulli") || has("Multinomial") || has("Dropout");
}

void load_and_run(onnx::ModelProto& model) {
  const std::string feeds = encoded(take_feeds(*model.mutable_graph()));
  const std::string bytes = model.SerializeAsString();
  // The model's version holds the options, so that they are mutated with it.
  LoadOptions options;
  options.optimize = (model.model_version() & 1) == 0;
  options.int8_activations = (model.model_version() & 2) != 0;
  const Shortage shortage({.most_bytes = kMostBytes});
  fill_new_memory(0);
  const auto first = run_briefly(*load_session(bytes, options), feeds);
  // ASan does not see reads of memory that was never written, but they change the answer.
  fill_new_memory(0xff);
  const auto session = load_session(bytes, options);
  for (int round = 0; round < 2; ++round) {
    const auto later = run_briefly(*session, feeds);
    if (!first || !later || first == later || may_be_random(bytes)) continue;
    std::fputs("the outputs depend on what memory held before\n", stderr);
    std::abort();
  }
  try {
    run_resident(*session, MessageReader(feeds).values());
  } catch (const Error&) {
    // A longer cache need not fit the other feeds, and the model is still worth keeping.
  }
}

size_t write(const onnx::ModelProto& model, char* target, size_t room) {
  return model.SerializeToArray(target, static_cast<int>(room)) ? model.ByteSizeLong() : 0;
}

}  // namespace
}  // namespace onnxlet

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  onnx::ModelProto model;
  if (!model.ParseFromArray(data, static_cast<int>(size))) return -1;
  try {
    onnxlet::load_and_run(model);
  } catch (...) {
    // Anything but a refusal passes through this, and ends the program.
    onnxlet::current_error();
    // Refused models would crowd out of the corpus those that reach a kernel.
    return -1;
  }
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t room, unsigned seed) {
  onnx::ModelProto model;
  model.ParseFromArray(data, static_cast<int>(size));
  onnxlet::Mutator(seed).mutate(model);
  const size_t written = onnxlet::write(model, data, room);
  return written > 0 ? written : size;
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const char* first, size_t first_size,
                                            const char* second, size_t second_size, char* target,
                                            size_t room, unsigned seed) {
  onnx::ModelProto model;
  onnx::ModelProto other;
  model.ParseFromArray(first, static_cast<int>(first_size));
  other.ParseFromArray(second, static_cast<int>(second_size));
  onnxlet::Mutator(seed).cross(model, other);
  return onnxlet::write(model, target, room);
}

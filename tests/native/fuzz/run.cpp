// Runs a model three times, for one answer. Its feeds are initializers that are also inputs.
#include "runtime/run.h"

#include <cstdio>
#include <cstdlib>
#include <optional>

#include "allocator.h"
#include "core/error.h"
#include "fuzz/mutator.h"
#include "message.h"
#include "onnx/tensors.h"
#include "whole_model.h"

namespace onnxlet {
namespace {

// Small enough that no honest operator takes long to fill one.
constexpr size_t kMostBytes = 1 << 20;

using Feeds = std::vector<std::shared_ptr<Constant>>;

Feeds take_feeds(onnx::GraphProto& graph) {
  Model totals;
  Feeds feeds;
  auto& initializers = *graph.mutable_initializer();
  for (const auto& input : graph.input()) {
    for (auto tensor = initializers.begin(); tensor != initializers.end(); ++tensor) {
      if (tensor->name() != input.name()) continue;
      feeds.push_back(TensorImporter(totals).dense(*tensor));
      require(feeds.back()->is_loaded(), "a feed is external data");
      initializers.erase(tensor);
      break;
    }
  }
  return feeds;
}

// The outputs, unless the run takes long: a Loop need not end.
std::optional<std::string> run_briefly(Session& session, const Feeds& feeds) {
  std::vector<Value> values;
  for (const auto& feed : feeds) values.push_back(feed->tensor.clone());
  Run run(session, std::move(values));
  if (!run.advance(100)) return {};
  MessageWriter writer;
  writer.values(run.outputs());
  return std::move(writer.message);
}

bool may_be_random(std::string_view model) {
  const auto has = [&](std::string_view name) { return model.find(name) != model.npos; };
  return has("Random") || has("Bernoulli") || has("Multinomial") || has("Dropout");
}

void load_and_run(onnx::ModelProto& model) {
  const Feeds feeds = take_feeds(*model.mutable_graph());
  const std::string bytes = model.SerializeAsString();
  const bool optimizes = model.model_version() % 2 == 0;
  const Shortage shortage({.most_bytes = kMostBytes});
  fill_new_memory(0);
  const auto first = run_briefly(*load_session(bytes, optimizes), feeds);
  // ASan does not see reads of memory that was never written, but they change the answer.
  fill_new_memory(0xff);
  const auto session = load_session(bytes, optimizes);
  for (int round = 0; round < 2; ++round) {
    const auto later = run_briefly(*session, feeds);
    if (!first || !later || first == later || may_be_random(bytes)) continue;
    std::fputs("the outputs depend on what memory held before\n", stderr);
    std::abort();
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

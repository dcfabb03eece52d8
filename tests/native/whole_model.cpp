#include "whole_model.h"

#include <cstring>

#include "core/error.h"
#include "runtime/run.h"

namespace onnxlet {

std::unique_ptr<Session> load_session(std::string_view model, const LoadOptions& options) {
  static ThreadPool threads;
  Loader loader(std::as_bytes(std::span(model)), options, threads);
  while (const Read* read = loader.advance(model.size())) {
    const auto& [file, offset] = read->location;
    require(file.empty() && offset + read->target.size() <= model.size(), "data is missing");
    std::memcpy(read->target.data(), model.data() + offset, read->target.size());
  }
  return loader.take_session();
}

std::vector<Value> run_session(Session& session, std::vector<Value> feeds) {
  Run run(session, std::move(feeds));
  run.finish();
  return std::move(run.outputs());
}

}  // namespace onnxlet

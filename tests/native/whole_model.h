// Loading and running a model that is all in memory.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "runtime/loader.h"

namespace onnxlet {

std::unique_ptr<Session> load_session(std::string_view model, const LoadOptions& options);

std::vector<Value> run_session(Session& session, std::vector<Value> feeds);

}  // namespace onnxlet

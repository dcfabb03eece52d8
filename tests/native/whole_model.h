// Loading and running a model that is all in memory.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "runtime/session.h"

namespace onnxlet {

std::unique_ptr<Session> load_session(std::string_view model, bool optimize);

std::vector<Value> run_session(Session& session, std::vector<Value> feeds);

}  // namespace onnxlet

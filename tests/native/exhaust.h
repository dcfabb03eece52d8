// Fails each allocation of a model's loading and first run in turn.
#pragma once

#include <cstddef>
#include <string_view>

namespace onnxlet {

// `feeds` is a message with a list of values. Returns the number of failures that it caused.
// Throws if one gave another error than OutOfMemory, leaked, or changed a later result of that
// session or of one that was alive throughout.
size_t exhaust(std::string_view model, bool optimize, std::string_view feeds);

}  // namespace onnxlet

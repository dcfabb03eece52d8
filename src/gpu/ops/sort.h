// Sorts the places of lines by keys of 32 bits. Equal keys keep the order of their places.
#pragma once

#include "gpu/dispatch.h"

namespace onnxlet::gpu {

// Finishes `keys`, a dispatch of a shader that includes shaders/sort.wgsl. The result is [lines,
// kept] entries, the least of each line in their order. Each is a vec2u of its key and its place.
// `kept` is from 1 to `length`.
DeviceTensor sort_entries(EncodeCall& call, Dispatch& keys, size_t lines, size_t length,
                          size_t kept);

}  // namespace onnxlet::gpu

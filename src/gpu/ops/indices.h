// Inputs that hold indices, as shaders/indices.wgsl reads and checks them.
#pragma once

#include "gpu/dispatch.h"

namespace onnxlet::gpu {

// Leaves the node to the CPU's operator, whose error then says what is wrong.
[[noreturn]] inline void decline_bad_index() { decline("an index is out of range"); }

// Input 1 holds tuples of indices into `dims`. For the shader's `tuple_place`.
void set_tuples(EncodeCall& call, Dispatch& dispatch, const Shape& dims);

// Input 1 holds indices along one axis of input 0, as in GatherElements. For `element_place`.
void set_element_indices(EncodeCall& call, Dispatch& dispatch, size_t axis);

// An int64 input whose elements must be from 0 to `most`. The host checks them if it has them, and
// else the shader gets `faults`, with this message.
void check_range(EncodeCall& call, Dispatch& dispatch, size_t input, int64_t most,
                 const char* pattern);

}  // namespace onnxlet::gpu

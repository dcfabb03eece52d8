// The two ways in which a value may lie on the GPU, other than as it does on the host.
//
// A *narrowed* one is a float32 activation of a float16 model, held in float16. Its buffer's
// `overflow_flag` is that of another, which a shader sets if a result does not fit.
//
// A *roomy* one is a key-value cache [batch, heads, length, depth] that can grow in place, like a
// Reserve on the CPU. Each of its `heads` starts `pitch` bytes after the last, and has `used` bytes
// written. The values that share the buffer each see the first rows.
#pragma once

#include <optional>

#include "gpu/call.h"
#include "graph/node.h"

namespace onnxlet::gpu {

inline bool is_narrowed(const Remote* buffer) { return buffer && buffer->overflow_flag != 0; }
inline bool is_roomy(const Remote* buffer) { return buffer && buffer->heads != 0; }

// The buffer of a roomy cache, as [batch, heads, capacity, depth]. Nothing for any other value.
std::optional<DeviceTensor> slots_of(const Value& value);

// Makes a value that is roomy, or narrowed, into one that lies as on the host.
void close_up(Value& value, Pool& pool, size_t node);
void widen(Value& value, Pool& pool, size_t node);

// Whether the node's first output was float16 in the model, and all that read it can take it so.
bool may_narrow_output(const Node& node);

}  // namespace onnxlet::gpu

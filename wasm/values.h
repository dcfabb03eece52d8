// Values on the wire. js/bridge/values.ts is the other end.
#pragma once

#include "core/value.h"
#include "wire.h"

namespace onnxlet {

Value read_value(Request& request, BufferPool& pool);
void write_value(Reply& reply, const Value& value);

// A tensor's type and shape, the address of the value, which stays in the runtime, and its GPU
// buffer's number and layout, or 0. Unless the caller has asked for that, the last is its reserve's
// address.
void write_resident(Reply& reply, const Value& value, bool is_asked_for);

}  // namespace onnxlet

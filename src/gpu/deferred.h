// Work that a step leaves undone, so that the reader of its output can do both in one dispatch. The
// output has its buffer all the same, and whoever needs the elements there has them computed first.
#pragma once

#include "gpu/call.h"

namespace onnxlet::gpu {

class Deferred {
 public:
  virtual ~Deferred() = default;

  // Computes the output after all. It may not decline, since its step is over.
  virtual void encode(Pool& pool, size_t node) const = 0;
};

// Ties the work to the first output. That may not be an output of the graph, and its readers must
// take it through `EncodeCall::input` or `deferred_in`.
void defer(EncodeCall& call, std::shared_ptr<const Deferred> work);

// Null if the value's elements are computed.
const Deferred* deferred_in(const Value& value);

// Encodes the work that the value waits for, if any.
void settle(const Value& value, Pool& pool, size_t node);

}  // namespace onnxlet::gpu

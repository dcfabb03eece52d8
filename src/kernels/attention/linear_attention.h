// The recurrence of linear attention, on a state [depth, value_depth] for each head.
#pragma once

#include "core/attention.h"
#include "core/workspace.h"

namespace onnxlet {

// Uses the sizes, operands and scale of `attention`, whose columns must be dense. `decay`, in
// logarithms, has a column for each row of the state; `rate` is the delta rule's beta. Either may
// be without data. The states follow each other, and are brought up to date in place. So many
// states in a row read one head of the queries, and of the keys.
void attend_linearly(const Attention& attention, size_t shared_queries, size_t shared_keys,
                     const Heads& decay, const Heads& rate, float* states, Workspace& workspace);

}  // namespace onnxlet

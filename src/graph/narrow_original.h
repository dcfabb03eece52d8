// A float32 constant may remember the 16-bit one that it was widened from. A device that reads
// either type can then hold one table for the nodes that take each.
#pragma once

#include "graph/constant.h"

namespace onnxlet {

inline constexpr const char* kNarrowOriginal = "narrow original";

inline void note_narrow_original(Constant& wide, std::shared_ptr<Constant> narrow) {
  wide.forms.push_back({kNarrowOriginal, std::move(narrow)});
}

// Null if there is none. It is loaded if `wide` is.
inline Constant* narrow_original(const Constant& wide) {
  for (const Constant::Form& form : wide.forms) {
    if (form.key != kNarrowOriginal) continue;
    return static_cast<Constant*>(std::const_pointer_cast<void>(form.data).get());
  }
  return nullptr;
}

}  // namespace onnxlet

// Which elements ArgMax, ArgMin and TopK look for, whichever device runs them.
#pragma once

#include "ops/movement/axis_op.h"

namespace onnxlet {

class RankingDescription : public AxisOp {
 public:
  bool takes_largest() const { return takes_largest_; }
  // Whether the last of equal elements wins, and not the first.
  bool takes_last() const { return takes_last_; }

 protected:
  explicit RankingDescription(int64_t axis) : AxisOp(axis) {}

  bool takes_largest_ = true;
  bool takes_last_ = false;
};

}  // namespace onnxlet

// What MaxPool, AveragePool, LpPool and their global forms mean, whichever device runs them.
// With the channels last, MaxPool's indices lie as its values do, and still count places in
// [N, C, spatial...].
#pragma once

#include <optional>
#include "ops/image/window.h"
#include "ops/op.h"

namespace onnxlet {

class PoolDescription : public Op {
 public:
  enum class Kind : uint8_t { Max, Average, Lp };
  enum class Extent : uint8_t { Window, Global };

  void reshape(ReshapeCall& call) override;

  void infer(InferCall& call) const override;

 protected:
  PoolDescription(NodeReader& node, Kind kind, Extent extent);

  bool is_global() const { return !attributes_; }

  static WindowAxis whole(size_t length);

  Kind kind_;
  bool channels_last_;
  bool counts_padding_ = false;
  bool is_column_major_ = false;
  double p_ = 2;

  // `reshape` leaves the input as [outer, spatial..., inner].
  Window window_;
  size_t outer_ = 0;
  size_t inner_ = 0;

 private:
  static unsigned attributes_at(Kind kind, int opset);

  std::optional<WindowAttributes> attributes_;
};

}  // namespace onnxlet

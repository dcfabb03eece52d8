// What comes before attention, for queries, keys and values at once: their norms, biases and
// rotation, and joining them with a past.
#pragma once

#include "gpu/ops/heads.h"
#include "ops/attention/rotation_description.h"

namespace onnxlet::gpu {

// The fresh rows are normalized, get their bias or are rotated, and go to the target.
struct RowsPart {
  // Makes the target a cache of this length: the rows of the past up to the extent's offset, the
  // fresh ones, and then zeros. The past is an input that may be left out. The cache has its type
  // or else `type`, and becomes the output `present`. A resident past gets room to grow, and is
  // then not copied again.
  void extend(EncodeCall& call, size_t past_input, size_t present, DType type, size_t length,
              const KeyExtents& extents);

  DeviceHeads fresh;
  DeviceHeads target{};
  bool is_cache = false;
  size_t first_row = 0;  // those before it are in the target already
  std::optional<DeviceTensor> past{};
  std::optional<DeviceTensor> norm{};  // the weights of an RMS norm; not for the third part
  float epsilon = 0;
  int64_t bias_first = -1;  // where its bias starts, if it has one
  bool rotates = false;
};

struct RowsOptions {
  KeyExtents extents{};
  // Whether the past's rows stay where there would be zeros.
  bool overwrites = false;
  std::optional<DeviceTensor> bias{};
  const Rotation* rotation = nullptr;
  size_t ids_input = 0;  // the positions of the rotation, which may be left out
};

// Up to three parts, in as few dispatches as the limit on bindings allows.
void write_rows(EncodeCall& call, std::span<const RowsPart> parts, const RowsOptions& options);

}  // namespace onnxlet::gpu

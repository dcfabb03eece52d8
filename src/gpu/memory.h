// Tensors on the GPU, and the pool that lets one run reuse the buffers of the last.
#pragma once

#include "gpu/device.h"

namespace onnxlet::gpu {

// Its elements lie densely and in row-major order.
struct DeviceTensor {
  size_t size() const { return shape.count(); }
  size_t dim(int64_t axis) const { return shape[resolve_axis(axis, shape.size())]; }

  DeviceTensor reshaped(const Shape& other) const { return {type, other, buffer}; }
  // The same bytes as unsigned integers, for shaders that only move elements.
  DeviceTensor bits() const;

  DType type = DType::Undefined;
  Shape shape;
  std::shared_ptr<Remote> buffer;
};

// The same requests get the same buffers in every run, the first included, so the host can keep
// their bind groups.
class Pool {
 public:
  explicit Pool(Device& device) : device_(device) {}

  Device& device() const { return device_; }

  // Throws Unsupported for a tensor that no binding can hold.
  DeviceTensor take(DType type, const Shape& shape) { return take(type, shape, false); }
  DeviceTensor upload(const Tensor& tensor);

  // To be called before a list gets its first command, which may use any buffer that is out.
  void note_uses();

  // Whether the session's float16 activations may take 16 bits. An overflow ends that.
  bool narrows = true;

  // The pool holds one reference to each of its buffers.
  bool has(const std::shared_ptr<Remote>& buffer) const;

  // Destroys the idle buffers that no recent run has taken. It is called after each.
  void trim();
  // Forgets all buffers, some of which the GPU may have failed to make. Those that are out are
  // destroyed when they are dropped.
  void clear() { entries_.clear(); }

 private:
  struct Entry {
    bool is_idle() const { return buffer.use_count() == 1; }

    std::shared_ptr<Remote> buffer;
    size_t capacity;
    uint32_t last_list;  // the last that may have had a command with it
    uint32_t last_run;
  };

  DeviceTensor take(DType type, const Shape& shape, bool is_for_upload);

  Device& device_;
  std::vector<Entry> entries_;  // oldest first
  uint32_t run_ = 0;
};

}  // namespace onnxlet::gpu

// A session's use of the GPU.
#pragma once

#include "gpu/device.h"
#include "gpu/survey.h"
#include "runtime/accelerator.h"

namespace onnxlet::gpu {

// The device must outlive it, and every tensor that its runs give.
std::unique_ptr<Accelerator> make_accelerator(Device& device, Policy policy);

}  // namespace onnxlet::gpu

// The calls that differ between the builds. Each links with_gpu.cpp or without_gpu.cpp.
#pragma once

#include "runtime/accelerator.h"
#include "wire.h"

namespace onnxlet {

// An instance of the module serves one GPU, whose limits the first request tells.
std::unique_ptr<Accelerator> read_accelerator(Request& request);

// The commands since the last call, for js/gpu/queue.ts. They last until the next.
void write_commands(Reply& reply);

// The operators that have a shader.
void write_shader_table(Reply& reply);

}  // namespace onnxlet

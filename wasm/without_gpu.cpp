#include "accelerator.h"
#include "core/error.h"

namespace onnxlet {

std::unique_ptr<Accelerator> read_accelerator(Request& /*request*/) {
  fail(Code::Unsupported,
       "WebGPU needs onnxlet-webgpu.wasm, and env.wasm.module or env.wasm.url is another file");
}

void write_commands(Reply& reply) { reply.number(0); }

void write_shader_table(Reply& reply) { reply.number(0); }

}  // namespace onnxlet

#include "accelerator.h"
#include "gpu/accelerator.h"
#include "gpu/table.h"

namespace onnxlet {
namespace {

// It is never destroyed, since tensors may outlive every session.
gpu::Device* device = nullptr;

}  // namespace

std::unique_ptr<Accelerator> read_accelerator(Request& request) {
  const auto policy = request.flag() ? gpu::Policy::WhereItPays : gpu::Policy::Always;
  gpu::Limits limits;
  limits.buffer_bytes = request.size();
  limits.bindings = request.size();
  limits.has_packed_dot = request.flag();
  limits.has_float16 = request.flag();
  if (!device) device = new gpu::Device(limits);
  return gpu::make_accelerator(*device, policy);
}

void write_commands(Reply& reply) {
  reply.number(device != nullptr);
  if (!device) return;
  const gpu::CommandList& list = device->take_commands();
  for (const std::vector<uint32_t>* words : {&list.words, &list.uniforms}) {
    reply.address(words->data());
    reply.number(words->size());
  }
}

void write_shader_table(Reply& reply) {
  size_t count = 0;
  gpu::for_each_row([&](const gpu::KernelRow& /*row*/) { ++count; });
  reply.number(count);
  gpu::for_each_row([&](const gpu::KernelRow& row) {
    reply.text(row.name);
    reply.number(row.types);
  });
}

}  // namespace onnxlet

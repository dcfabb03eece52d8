// Copies between buffers. A caller's may allow no copy command, and then a shader stands in.

import { MOST_WORKGROUPS, Usage, wholeWords } from "./constants.js";

const THREADS = 64;
/** Within the binding limit of any device, and a multiple of the alignment of offsets. */
const PIECE_BYTES = 1 << 27;

const CODE = `@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> goal: array<u32>;
@compute @workgroup_size(${THREADS})
fn entry(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
for (var i = id.x; i < arrayLength(&goal); i += grid.x * ${THREADS}) { goal[i] = source[i]; }
}`;

export class Copier {
  readonly #device: GPUDevice;
  #pipeline: GPUComputePipeline | undefined;
  readonly #scratch: GPUBuffer[] = [];

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  /** Both are storage buffers. */
  copy(encoder: GPUCommandEncoder, from: GPUBuffer, to: GPUBuffer, bytes: number): void {
    const total = wholeWords(bytes);
    if (from.usage & Usage.CopySource && to.usage & Usage.CopyTarget) {
      encoder.copyBufferToBuffer(from, 0, to, 0, total);
      return;
    }
    this.#pipeline ??= this.#device.createComputePipeline({
      layout: "auto",
      compute: { module: this.#device.createShaderModule({ code: CODE }), entryPoint: "entry" },
    });
    const layout = this.#pipeline.getBindGroupLayout(0);
    const pass = encoder.beginComputePass();
    pass.setPipeline(this.#pipeline);
    for (let offset = 0; offset < total; offset += PIECE_BYTES) {
      const size = Math.min(total - offset, PIECE_BYTES);
      const entries = [from, to].map((buffer, binding) => ({
        binding,
        resource: { buffer, offset, size },
      }));
      pass.setBindGroup(0, this.#device.createBindGroup({ layout, entries }));
      pass.dispatchWorkgroups(Math.min(Math.ceil(size / 4 / THREADS), MOST_WORKGROUPS));
    }
    pass.end();
  }

  /** A buffer with these bytes that can be read back, until `dropScratch`. */
  readable(encoder: GPUCommandEncoder, source: GPUBuffer, bytes: number): GPUBuffer {
    if (source.usage & Usage.CopySource) return source;
    const usage = Usage.Storage | Usage.CopySource;
    const copy = this.#device.createBuffer({ size: wholeWords(bytes), usage });
    this.#scratch.push(copy);
    this.copy(encoder, source, copy, bytes);
    return copy;
  }

  /** To be called once the commands are submitted. */
  dropScratch(): void {
    for (const buffer of this.#scratch.splice(0)) buffer.destroy();
  }
}

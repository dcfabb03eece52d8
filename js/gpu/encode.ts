// Records the dispatches and copies of a list, in as few passes as can be.

import type { Buffers } from "./buffers.js";
import type { Work } from "./commands.js";
import { MOST_WORKGROUPS } from "./constants.js";
import type { Copier } from "./copier.js";
import type { Layout, Program } from "./programs.js";
import type { Timing } from "./timing.js";

/** What the numbers in a list stand for. Its programs must have been compiled. */
interface Means {
  programs: readonly Program[];
  buffers: Buffers;
  copier: Copier;
  /** With this, each node has a pass of its own. */
  timing?: Timing;
}

export function encodeWork(
  encoder: GPUCommandEncoder,
  work: readonly Work[],
  { programs, buffers, copier, timing }: Means,
): void {
  const offset = new Uint32Array(1);
  let pass: GPUComputePassEncoder | undefined;
  let lastNode = -1;
  let lastProgram: Program | undefined;
  for (const item of work) {
    if (pass && (Array.isArray(item) || (timing && item.node !== lastNode))) {
      pass.end();
      pass = undefined;
      lastProgram = undefined;
    }
    if (Array.isArray(item)) {
      const [from, to, bytes] = item;
      copier.copy(encoder, buffers.get(from), buffers.get(to), bytes);
      continue;
    }
    const program = programs[item.program];
    pass ??= encoder.beginComputePass(timing?.passFor(item.node));
    if (program !== lastProgram) pass.setPipeline(program.pipeline as GPUComputePipeline);
    lastNode = item.node;
    lastProgram = program;
    offset[0] = item.uniforms;
    pass.setBindGroup(0, buffers.bindGroup(program.layout as Layout, item.buffers), offset, 0, 1);
    const lines = Math.ceil(item.workgroups / MOST_WORKGROUPS);
    pass.dispatchWorkgroups(Math.ceil(item.workgroups / lines), lines);
  }
  pass?.end();
}

// The pipelines of one device, which all its sessions share.

import { compose } from "./compose.js";
import { COMPUTE_STAGE, UNIFORM_BYTES } from "./constants.js";
import type { Failures } from "./failures.js";

export interface Program {
  readonly recipe: string;
  /** Both are there once it is compiled. */
  pipeline?: GPUComputePipeline;
  layout?: Layout;
}

/** Programs that read and write their buffers alike have one, and so share bind groups. */
export interface Layout {
  key: string;
  group: GPUBindGroupLayout;
  pipeline: GPUPipelineLayout;
}

export class Programs {
  readonly #device: GPUDevice;
  readonly #failures: Failures;
  readonly #programs = new Map<string, Program>();
  readonly #layouts = new Map<string, Layout>();

  constructor(device: GPUDevice, failures: Failures) {
    this.#device = device;
    this.#failures = failures;
  }

  of(recipe: string): Program {
    const program = this.#programs.get(recipe) ?? { recipe };
    this.#programs.set(recipe, program);
    return program;
  }

  /** A failure is not remembered, so it can be tried again. */
  async compile(program: Program): Promise<void> {
    const { label, code, writes } = compose(program.recipe);
    const [[module, layout], checked] = this.#failures.watch(
      () => [this.#device.createShaderModule({ label, code }), this.#layoutFor(writes)] as const,
    );
    const descriptor = { label, layout: layout.pipeline, compute: { module, entryPoint: "entry" } };
    const making = this.#device.createComputePipelineAsync(descriptor);
    making.catch(() => {});
    try {
      // The module's error tells more than the pipeline's.
      await checked;
      program.pipeline = await making;
      program.layout = layout;
    } catch (cause) {
      throw this.#failures.of(cause, `the GPU cannot compile the shader "${label}"`);
    }
  }

  #layoutFor(writes: boolean[]): Layout {
    const key = writes.map(Number).join("");
    let layout = this.#layouts.get(key);
    if (layout) return layout;
    const buffers: GPUBufferBindingLayout[] = [
      ...writes.map(
        (isWritten) => ({ type: isWritten ? "storage" : "read-only-storage" }) as const,
      ),
      { type: "uniform", hasDynamicOffset: true, minBindingSize: UNIFORM_BYTES },
    ];
    const group = this.#device.createBindGroupLayout({
      entries: buffers.map((buffer, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer })),
    });
    layout = {
      key,
      group,
      pipeline: this.#device.createPipelineLayout({ bindGroupLayouts: [group] }),
    };
    this.#layouts.set(key, layout);
    return layout;
  }
}

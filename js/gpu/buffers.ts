// The GPU buffers of one wasm instance, by the numbers that its commands use, and their bind groups.

import { UNIFORM_BYTES, Usage } from "./constants.js";
import type { Layout } from "./programs.js";

/** Past this, all are made anew, so that those of shapes that are past do not add up. */
const MOST_BIND_GROUPS = 1 << 14;

export class Buffers {
  readonly #device: GPUDevice;
  readonly #mostBytes: number;
  readonly #own = new Map<number, GPUBuffer>();
  /** Those of callers have odd numbers. Their tensors keep them alive. */
  readonly #callers = new Map<number, WeakRef<GPUBuffer>>();
  readonly #numbers = new WeakMap<GPUBuffer, number>();
  readonly #forgotten = new FinalizationRegistry<number>((id) => {
    this.#callers.delete(id);
    this.#unbind([id]);
  });
  readonly #bindGroups = new Map<string, { group: GPUBindGroup; ids: number[] }>();
  #lastCallers = -1;
  #uniforms: GPUBuffer | undefined;

  constructor(device: GPUDevice, mostBytes: number) {
    this.#device = device;
    this.#mostBytes = mostBytes;
  }

  get isEmpty(): boolean {
    return this.#own.size === 0;
  }

  get(id: number): GPUBuffer {
    return (id & 1 ? this.#callers.get(id)?.deref() : this.#own.get(id)) as GPUBuffer;
  }

  numberOf(buffer: GPUBuffer): number {
    let id = this.#numbers.get(buffer);
    if (id) return id;
    id = this.#lastCallers += 2;
    this.#numbers.set(buffer, id);
    this.#callers.set(id, new WeakRef(buffer));
    this.#forgotten.register(buffer, id);
    return id;
  }

  create(id: number, size: number): void {
    const usage = Usage.Storage | Usage.CopySource | Usage.CopyTarget;
    this.#own.set(id, this.#device.createBuffer({ size, usage }));
  }

  destroy(ids: number[]): void {
    for (const id of ids) {
      this.#own.get(id)?.destroy();
      this.#own.delete(id);
    }
    if (ids.length > 0) this.#unbind(ids);
  }

  /** Lists are submitted in order, so one buffer serves them all. */
  writeUniforms(bytes: Uint8Array<ArrayBuffer>): void {
    const size = bytes.length + UNIFORM_BYTES;
    if (!this.#uniforms || this.#uniforms.size < size) {
      this.forgetBindings();
      const usage = Usage.Uniform | Usage.CopyTarget;
      this.#uniforms = this.#device.createBuffer({ size: 2 * size, usage });
    }
    this.#device.queue.writeBuffer(this.#uniforms, 0, bytes);
  }

  bindGroup(layout: Layout, ids: Uint32Array): GPUBindGroup {
    const key = `${layout.key} ${ids.join()}`;
    const known = this.#bindGroups.get(key);
    if (known) return known.group;
    const resources: GPUBufferBinding[] = Array.from(ids, (id) => {
      const buffer = this.get(id);
      return { buffer, size: Math.min(buffer.size - (buffer.size % 4), this.#mostBytes) };
    });
    resources.push({ buffer: this.#uniforms as GPUBuffer, size: UNIFORM_BYTES });
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const group = this.#device.createBindGroup({ layout: layout.group, entries });
    if (this.#bindGroups.size >= MOST_BIND_GROUPS) this.#bindGroups.clear();
    this.#bindGroups.set(key, { group, ids: [...ids] });
    return group;
  }

  /** Drops the bind groups and the uniforms, which are made again when they are needed. */
  forgetBindings(): void {
    this.#uniforms?.destroy();
    this.#uniforms = undefined;
    this.#bindGroups.clear();
  }

  /** A bind group would keep the memory of a caller's buffer that was dropped and not destroyed. */
  #unbind(buffers: number[]): void {
    const gone = new Set(buffers);
    for (const [key, { ids }] of this.#bindGroups) {
      if (ids.some((id) => gone.has(id))) this.#bindGroups.delete(key);
    }
  }
}

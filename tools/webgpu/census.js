// Counts what a library asks of WebGPU, by wrapping the prototypes. Call it before a device is made.

/** @type {[type: string, method: string, count: keyof Counts][]} */
const COUNTED = [
  ["GPUComputePassEncoder", "dispatchWorkgroups", "dispatches"],
  ["GPUComputePassEncoder", "dispatchWorkgroupsIndirect", "dispatches"],
  ["GPUBuffer", "mapAsync", "readBacks"],
  ["GPUDevice", "createBuffer", "buffers"],
  ["GPUDevice", "createBindGroup", "bindGroups"],
  ["GPUDevice", "createComputePipeline", "pipelines"],
  ["GPUDevice", "createComputePipelineAsync", "pipelines"],
];

const zeros = () => ({ dispatches: 0, readBacks: 0, buffers: 0, bindGroups: 0, pipelines: 0 });
/** @typedef {ReturnType<typeof zeros>} Counts */

/**
 * @param {string} type
 * @param {string} method
 * @param {(target: any, result: any) => void} after
 */
function wrap(type, method, after) {
  const { prototype } = Reflect.get(globalThis, type);
  const original = prototype[method];
  /** @this {unknown} @param {unknown[]} args */
  prototype[method] = function (...args) {
    const result = original.apply(this, args);
    after(this, result);
    return result;
  };
}

export function startCensus() {
  let counts = zeros();
  const live = new Set();
  const memory = { bytes: 0, peakBytes: 0 };
  for (const [type, method, count] of COUNTED) wrap(type, method, () => counts[count]++);
  wrap("GPUDevice", "createBuffer", (_, buffer) => {
    live.add(buffer);
    memory.bytes += buffer.size;
    memory.peakBytes = Math.max(memory.peakBytes, memory.bytes);
  });
  wrap("GPUBuffer", "destroy", (buffer) => {
    if (live.delete(buffer)) memory.bytes -= buffer.size;
  });
  return {
    /** Of the buffers that are not destroyed. */
    memory,
    /** @param {() => Promise<unknown>} work */
    async during(work) {
      counts = zeros();
      await work();
      return { ...counts };
    },
  };
}

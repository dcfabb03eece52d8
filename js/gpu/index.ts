// The part of the library that only WebGPU sessions need. Pages fetch it on first use.

export { openGpu, requireAdapter } from "./device.js";
export { GpuQueue } from "./queue.js";

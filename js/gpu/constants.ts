// WebGPU's limits and flags, which Node has no globals for, and the numbers of src/gpu/device.h.

export enum Usage {
  MapRead = 0x1,
  CopySource = 0x4,
  CopyTarget = 0x8,
  Uniform = 0x40,
  Storage = 0x80,
  QueryResolve = 0x200,
}
export const MAP_READ = 0x1;
export const COMPUTE_STAGE = 0x4;
/** Along one axis. */
export const MOST_WORKGROUPS = 65535;

/** WebGPU binds and copies nothing smaller than a word. */
export const wholeWords = (bytes: number) => Math.ceil(bytes / 4) * 4;

export enum Command {
  Create,
  Upload,
  Define,
  Dispatch,
  Copy,
  Download,
  Destroy,
  Require,
}
export const UNIFORM_BYTES = 1024;

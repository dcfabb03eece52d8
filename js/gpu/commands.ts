// Reads the list that src/gpu/device.h writes.

import type { Wire } from "../bridge/wire.js";
import { Command } from "./constants.js";

type Move = [buffer: number, address: number, bytes: number];

export interface Dispatch {
  program: number;
  uniforms: number;
  workgroups: number;
  node: number;
  buffers: Uint32Array;
}

export type Work = Dispatch | [from: number, to: number, bytes: number];

/** Its addresses and views are the runtime's, and hold until the next list is taken. */
export interface CommandList {
  creations: [buffer: number, bytes: number][];
  uploads: Move[];
  definitions: [program: number, recipe: string][];
  /** Dispatches and copies, in their order. */
  work: Work[];
  downloads: Move[];
  destructions: number[];
  /** The bytes that the weights of a model will take. */
  required: number;
  uniforms: { address: number; bytes: number };
}

export function takeCommands(wire: Wire): CommandList | undefined {
  if (!wire.begin().call("takeCommands").flag()) return undefined;
  const [address, length] = [wire.number(), wire.number()];
  if (length === 0) return undefined;
  const list: CommandList = {
    creations: [],
    uploads: [],
    definitions: [],
    work: [],
    downloads: [],
    destructions: [],
    required: 0,
    uniforms: { address: wire.number(), bytes: 4 * wire.number() },
  };
  const words = new Uint32Array(wire.heap.buffer, address, length).slice();
  let at = 0;
  const next = () => words[at++];
  while (at < length) {
    switch (next()) {
      case Command.Create:
        list.creations.push([next(), next()]);
        break;
      case Command.Upload:
        list.uploads.push([next(), next(), next()]);
        break;
      case Command.Define: {
        const [program, start] = [next(), next()];
        const recipe = new TextDecoder().decode(wire.heap.subarray(start, start + next()));
        list.definitions.push([program, recipe]);
        break;
      }
      case Command.Dispatch: {
        const [program, uniforms, workgroups, node, count] = words.subarray(at, at + 5);
        const buffers = words.subarray(at + 5, at + 5 + count);
        at += 5 + count;
        list.work.push({ program, uniforms, workgroups, node, buffers });
        break;
      }
      case Command.Copy:
        list.work.push([next(), next(), next()]);
        break;
      case Command.Download:
        list.downloads.push([next(), next(), next()]);
        break;
      case Command.Require:
        list.required = 1024 * next();
        break;
      default:
        list.destructions.push(next());
    }
  }
  return list;
}

/** What is left to do of a list whose results nobody wants: to make the buffers that outlast it. */
export function withoutWork(list: CommandList): CommandList {
  const destroyed = new Set(list.destructions);
  const lasts = ([buffer]: number[]) => !destroyed.has(buffer);
  return {
    ...list,
    creations: list.creations.filter(lasts),
    uploads: list.uploads.filter(lasts),
    work: [],
    downloads: [],
    uniforms: { address: 0, bytes: 0 },
  };
}

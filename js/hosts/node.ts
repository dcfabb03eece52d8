import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Host } from "../host.js";
import type { Source } from "../load/source.js";

// Reads are synchronous, so that they can go straight into a memory that an await might move.
async function open(path: string): Promise<Source> {
  const file = openSync(path, "r");
  return {
    size: fstatSync(file).size,
    read(offset, length, target) {
      for (let done = 0; done < length; ) {
        const count = readSync(file, target(), done, length - done, offset + done);
        if (count === 0) throw new Error("the file has shrunk");
        done += count;
      }
    },
    close: () => closeSync(file),
  };
}

function pathOf(address: string | URL): string | undefined {
  const text = String(address);
  if (/^file:/i.test(text)) return fileURLToPath(text);
  return /^(https?|blob|data):/i.test(text) ? undefined : text;
}

export const nodeHost: Host = {
  files: { open, pathOf, read: async (path) => readFileSync(path) },
  pause: () => new Promise((resolve) => setImmediate(resolve)),
};

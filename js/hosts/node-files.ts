import { closeSync, openSync, readFileSync, readSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Host } from "../host.js";
import type { Source } from "../load/source.js";

function pathOf(address: string | URL): string | undefined {
  const text = String(address);
  if (/^file:/i.test(text)) return fileURLToPath(text);
  return /^(https?|blob|data):/i.test(text) ? undefined : text;
}

// Reads are synchronous, so that they can go straight into a memory that an await might move.
function open(path: string): Source {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error(`there is no file ${resolve(path)}`);
  if (!stats.isFile()) throw new Error(`it is ${stats.isDirectory() ? "a folder" : "no file"}`);
  let file: number | undefined;
  return {
    size: stats.size,
    read(offset, length, target) {
      file ??= openSync(path, "r");
      for (let done = 0; done < length; ) {
        const count = readSync(file, target(), done, length - done, offset + done);
        if (count === 0) throw new Error("the file has shrunk");
        done += count;
      }
    },
    close() {
      if (file !== undefined) closeSync(file);
      file = undefined;
    },
  };
}

// In the Hugging Face cache both files are links into one other folder, so that one counts too.
function beside(model: string, name: string): string | undefined {
  const path = join(dirname(model), name);
  if (!statSync(path, { throwIfNoEntry: false })) return path;
  const real = realpathSync(path);
  const folders = [realpathSync(dirname(model)), dirname(realpathSync(model))];
  return folders.some((folder) => real.startsWith(join(folder, sep))) ? real : undefined;
}

export const files: Host["files"] = { pathOf, open, beside, read: (path) => readFileSync(path) };

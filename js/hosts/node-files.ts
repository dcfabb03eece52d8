import { closeSync, openSync, readFileSync, readSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Source } from "../load/source.js";
import type { Host } from "./host.js";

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

/** A folder of a snapshot in the Hugging Face cache: the cache, and the repository's folder in it. */
const SNAPSHOT = /^(.*[\\/])(\w+--[^\\/]+)[\\/]snapshots[\\/]/;
/** A file of the store that all the repositories of that cache share. */
const SHARED_BLOB = /^blobs[\\/]([0-9a-f]{2})[\\/]\1[0-9a-f]{62}$/;

/** A snapshot's files are links, each to its repository's blobs and perhaps on to the shared ones. */
function isBlobOfSnapshot(file: string, folder: string): boolean {
  const [, cache, repository] = SNAPSHOT.exec(folder) ?? [];
  if (!cache) return false;
  const isOwn = dirname(file) === join(cache, repository, "blobs");
  return isOwn || SHARED_BLOB.test(relative(cache, file));
}

// A model that is itself a link has its data beside the link, or beside its target.
function beside(model: string, name: string): string | undefined {
  const path = join(dirname(model), name);
  if (!statSync(path, { throwIfNoEntry: false })) return path;
  const real = realpathSync(path);
  const folders = [realpathSync(dirname(model)), dirname(realpathSync(model))];
  const isWithin = folders.some((folder) => real.startsWith(join(folder, sep)));
  return isWithin || isBlobOfSnapshot(real, folders[0]) ? real : undefined;
}

export const files: Host["files"] = { pathOf, open, beside, read: (path) => readFileSync(path) };

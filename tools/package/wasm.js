// Makes the wasm files of dist/. Each SIMD level is linked once, on shared memory. The same code
// is valid on unshared memory, so that build differs only in a flag of the memory's import.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, stop } from "../setup/shell.js";

const LEVELS = ["simd", "relaxed"];
/** What is linked. The last has no form with threads. */
export const LINKS = [...LEVELS, "webgpu"];

/** The names, the kind of import, and the flags "has a maximum" and "is shared". */
const SHARED_IMPORT = Buffer.from("\x03env\x06memory\x02\x03", "latin1");
const HAS_MAXIMUM = 0x01;
/** An empty custom section, by which js/bridge/engine.ts knows what a caller's module needs. */
const THREADS_MARK = Buffer.from("\x00\x08\x07threads", "latin1");

/** @param {string} folder Where the linker's output is. */
export function writeWasmFiles(folder) {
  for (const level of LINKS) {
    const wasm = readFileSync(join(folder, `onnxlet-${level}.wasm`));
    const stem = join(root, "dist", `onnxlet-${level}`);
    if (LEVELS.includes(level)) {
      writeFileSync(`${stem}-threads.wasm`, Buffer.concat([wasm, THREADS_MARK]));
    }
    const start = wasm.indexOf(SHARED_IMPORT);
    if (start < 0) stop(`onnxlet-${level}.wasm imports no shared memory`);
    wasm[start + SHARED_IMPORT.length - 1] = HAS_MAXIMUM;
    writeFileSync(`${stem}.wasm`, wasm);
  }
}

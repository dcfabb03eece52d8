// V8 builds a vector literal anew in each iteration of a loop, so no optimizer may turn a kernel's
// held constants back into literals: see src/kernels/simd/registers.h.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../tools/setup/shell.js";

/** A coefficient of exp2_in_range, which softmax, sigmoid and GELU share. */
const COEFFICIENT = Float32Array.of(0.240222424);
const [I32_CONST, V128_CONST] = [[0x41], [0xfd, 0x0c]];

for (const level of ["simd", "relaxed"]) {
  test(`onnxlet-${level}.wasm has a held constant as a scalar, and never as a vector`, () => {
    const wasm = readFileSync(join(root, "dist", `onnxlet-${level}.wasm`));
    const [bits] = new Uint32Array(COEFFICIENT.buffer);
    const leb128 = [0, 7, 14, 21, 28].map((at) => ((bits >>> at) & 127) | (at < 28 ? 128 : 0));
    assert.ok(wasm.includes(Buffer.from([...I32_CONST, ...leb128])));
    assert.ok(!wasm.includes(Buffer.from([...V128_CONST, ...new Uint8Array(COEFFICIENT.buffer)])));
  });
}

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { InferenceSession } from "onnxlet";
import * as portable from "onnxlet/static";
import { root } from "../../tools/setup/shell.js";
import { assertTensor, f32, filled, i64, model, node, rejectsWith } from "../support/index.js";
import { tensorProto } from "../support/model.js";
import { arithmetic } from "./models.js";
import { warningsOf } from "./surroundings.js";

const x = f32([1]);

test("in Node, surplus feeds are ignored with one warning", async (t) => {
  const warnings = warningsOf(t);
  for (const _ of [1, 2]) {
    const session = await InferenceSession.create(arithmetic);
    const feeds = { x, token_type_ids: i64([0]), note: "no tensor" };
    assertTensor((await session.run(feeds)).twice, f32([2]));
    assertTensor(session.runSync(feeds).twice, f32([2]));
  }
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /ignoring .*"token_type_ids", "note"; its inputs are "x"/);
});

test("a misspelt feed does not stand in for its input", async (t) => {
  const warnings = warningsOf(t);
  const session = await InferenceSession.create(arithmetic);
  await rejectsWith(session.run({ X: x }), "INVALID_INPUT", /input "x" is missing/);
  assert.match(warnings.join(), /"X"/);
});

test("a feed that names an initializer which is no input is refused, whatever became of that", async (t) => {
  warningsOf(t);
  const parts = {
    inputs: { x: "float32[1]" },
    initializers: { small: x, large: filled("float32", [5000]), unused: x, 权重: x },
    sparseInitializer: [
      { dims: [1], values: tensorProto("sparse", x), indices: tensorProto("", i64([0])) },
    ],
    nodes: [node("Sum", "x, small, large, 权重, sparse", "y")],
    outputs: ["y"],
  };
  // The names of a model with much besides its weights are read at once, and the others' late.
  for (const note of ["", "x".repeat(2 ** 21)]) {
    const session = await InferenceSession.create(model({ ...parts, metadata: { note } }));
    await session.run({ x, other: x });
    for (const name of ["small", "large", "unused", "权重", "sparse"]) {
      const running = session.run({ x, other: x, [name]: x });
      await rejectsWith(running, "INVALID_INPUT", new RegExp(`"${name}" is an initializer`));
    }
  }
});

test("an entry point that is not Node's refuses surplus feeds", async () => {
  const wasm = readFileSync(join(root, "dist/onnxlet-simd.wasm"));
  portable.env.wasm.module = await WebAssembly.compile(wasm);
  const session = await portable.InferenceSession.create(arithmetic);
  await assert.rejects(session.run({ x, z: x }), {
    code: "INVALID_INPUT",
    message: /no input "z"; its inputs are "x"/,
  });
});

// What weights take on the GPU, and on the host.
import assert from "node:assert/strict";
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { startCensus } from "../../../tools/webgpu/census.js";
import {
  ARITHMETIC,
  assertTensor,
  external,
  f32,
  filled,
  i64,
  model,
  node,
  runOnce,
  seeded,
  valuesOf,
} from "../../support/index.js";
import { library } from "../../support/library.js";
import { assertModelAsOnCpu } from "../agreement.js";

const { env, InferenceSession, Tensor } = library;
const ON_GPU = { executionProviders: ["webgpu"] };
const census = startCensus();
const random = seeded(17);
const [ROWS, WIDTH] = [512, 256];

/** Checks the results, and how many bytes a new session holds for each weight of one matrix. */
async function assertHolds(bytesEach, { feeds, ...parts }) {
  const bytes = model({ inputs: feeds, outputs: ["y"], ...parts });
  await assertModelAsOnCpu(bytes, feeds);
  const before = census.memory.bytes;
  const session = await InferenceSession.create(bytes, ON_GPU);
  const held = (census.memory.bytes - before) / (ROWS * WIDTH);
  await session.release();
  assert.ok(held >= bytesEach && held < 1.2 * bytesEach, `each weight takes ${held} bytes`);
}

/** Values below 1 that a 16-bit type holds, as that type or as float32. */
function exactIn(type, dims, as = "float32") {
  const one = type === "float16" ? 0x3c00 : 0x3f80;
  const code = () => random.pick([0, 0x8000]) + one - random.int(1, 0x3c00);
  const narrow = { ...filled("uint16", dims, code), type };
  return as === type ? narrow : f32(valuesOf(narrow), dims);
}

const product = (w) => ({
  feeds: { x: random.floats([2, ROWS]) },
  initializers: { w },
  nodes: [node("MatMul", "x, w", "y")],
});

test("float32 weights that 16 bits hold take only those", async () => {
  for (const type of ["float16", "bfloat16"]) {
    await assertHolds(2, product(exactIn(type, [ROWS, WIDTH])));
    await assertHolds(2, {
      feeds: { x: random.floats([1, ROWS / 4, 3, 3]) },
      initializers: { w: exactIn(type, [WIDTH, ROWS / 4, 2, 2]) },
      nodes: [node("Conv", "x, w", "y")],
    });
  }
});

test("one weight with more digits or range keeps all in float32", async () => {
  for (const odd of [1 + 2 ** -11, 65536, 2 ** -25]) {
    const w = exactIn("float16", [ROWS, WIDTH]);
    w.data[w.data.length - 1] = odd;
    await assertHolds(4, product(w));
  }
});

test("an embedding table that is also the last layer is held once", async () => {
  for (const [type, as, bytesEach] of [
    ["float16", "float16", 2],
    ["bfloat16", "float32", 4],
  ]) {
    await assertHolds(bytesEach, {
      feeds: { ids: i64([3, -1]) },
      initializers: { table: exactIn(type, [ROWS, WIDTH], as) },
      nodes: [
        node("Gather", "table, ids", "x"),
        node("Transpose", "table", "w"),
        node("MatMul", "x, w", "scores"),
        node("Cast", "scores", "y", { to: 1 }),
      ],
    });
  }
});

test("a 4-bit table is held once, with its float16 scales as they are", async () => {
  const attrs = { block_size: 16 };
  await assertHolds(1 / 2 + 2 / 16, {
    feeds: { ids: i64([3, -1]) },
    initializers: {
      codes: random.ints("uint8", [ROWS, WIDTH / 16, 8], 0, 255),
      scales: exactIn("float16", [ROWS, WIDTH / 16], "float16"),
      shape: i64([ROWS, -1]),
    },
    nodes: [
      node("Reshape", "codes, shape", "table"),
      node("com.microsoft.GatherBlockQuantized", "table, ids, scales", "x", attrs),
      node("com.microsoft.MatMulNBits", "x, codes, scales", "scores", {
        ...attrs,
        K: WIDTH,
        N: ROWS,
        accuracy_level: 1,
      }),
      node("Cast", "scores", "y", { to: 1 }),
    ],
  });
});

test("the CPU gets narrowed weights back as float32", async () => {
  // The shader takes three spatial axes at most, and finds that out in a run.
  const feeds = { x: random.floats([1, 8, 3, 3, 3, 3]) };
  const bytes = model({
    inputs: feeds,
    initializers: { w: exactIn("float16", [6, 8, 2, 2, 2, 2]) },
    nodes: [node("Conv", "x, w", "y")],
    outputs: ["y"],
  });
  const expected = await runOnce(bytes, feeds, { executionProviders: ["wasm"] });
  const session = await InferenceSession.create(bytes, ON_GPU);
  for (let run = 0; run < 2; run++) {
    const { outputs, nodes } = await session.profile(feeds);
    assert.ok(nodes.some(({ reason }) => /three spatial axes/.test(reason)));
    assertTensor(outputs.y, expected.y, ARITHMETIC);
  }
  await session.release();
});

// ONNXLET_STREAMED_MB=4500 makes the model larger than all of wasm's memory.
test("external weights pass through wasm one at a time", async (t) => {
  const size = 1024;
  const layerBytes = 4 * size * size;
  const layers = Math.ceil((Number(process.env.ONNXLET_STREAMED_MB ?? 160) * 2 ** 20) / layerBytes);
  const folder = mkdtempSync(join(tmpdir(), "onnxlet-"));
  t.after(() => rmSync(folder, { recursive: true }));

  // Each layer turns the vector by a step of its own, and scales it by more digits than 16 bits hold.
  const x = random.floats([1, size]);
  let expected = x.data;
  const file = openSync(join(folder, "weights"), "w");
  const initializers = {};
  const nodes = [];
  for (let layer = 0; layer < layers; layer++) {
    const factor = Math.fround(random.float(0.99, 1.01));
    const source = (column) => (column + layer) % size;
    const w = new Float32Array(size * size);
    for (let column = 0; column < size; column++) w[source(column) * size + column] = factor;
    writeSync(file, w);
    expected = expected.map((_, column, all) => all[source(column)] * factor);
    const place = { location: "weights", offset: layer * layerBytes };
    initializers[`w${layer}`] = external({ type: "float32", dims: [size, size] }, place);
    nodes.push(node("MatMul", `x${layer}, w${layer}`, `x${layer + 1}`));
  }
  closeSync(file);
  const path = join(folder, "model.onnx");
  writeFileSync(path, model({ inputs: { x0: x }, initializers, nodes, outputs: [`x${layers}`] }));

  const { memoryBytes } = env[Symbol.for("onnxlet.internals")];
  const before = await memoryBytes();
  const session = await InferenceSession.create(path, ON_GPU);
  const outputs = await session.run({ x0: new Tensor(x.type, x.data, x.dims) });
  const growth = (await memoryBytes()) - before;
  await session.release();
  assertTensor(outputs[`x${layers}`], { ...x, data: expected }, ARITHMETIC);
  assert.ok(growth <= 3 * layerBytes, `wasm's memory grew by ${growth} bytes`);
});

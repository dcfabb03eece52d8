// A key-value cache that stays on the GPU grows in place, and a program cannot tell.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CACHE, DECODERS, open, outputs } from "../../support/decoders.js";
import { ARITHMETIC, assertTensor } from "../../support/index.js";
import { env, floatsIn, watchCalls, wrap } from "./dawn.js";

const RESIDENT = { resident: CACHE };
const onBoth = (t, nodes, type = "float32") =>
  Promise.all(
    ["wasm", "webgpu"].map((name) => open(t, nodes, type, { executionProviders: [name] })),
  );

async function assertSame(actual, expected, names = outputs) {
  for (const name of names) {
    const { type, dims } = actual[name];
    assertTensor({ type, dims, data: await actual[name].getData() }, expected[name], ARITHMETIC);
  }
}

/** A state whose cache has room to grow. */
async function roomy([start, step]) {
  return step(await step(start, 3, 0, RESIDENT), 1, 1, RESIDENT);
}

for (const [name, nodes] of Object.entries(DECODERS)) {
  for (const type of ["float32", "float16"]) {
    test(`${name} generates the CPU's results in ${type}, without copying its cache`, async (t) => {
      const [[start, onCpu], [, onGpu]] = await onBoth(t, nodes, type);
      const { live } = watchCalls(t);
      let [plain, resident] = [start, start];
      const kept = [];
      // This outgrows the first buffers.
      for (const [seed, length] of [5, ...Array(40).fill(1), 30, 1].entries()) {
        plain = onCpu(plain, length, seed);
        resident = await onGpu(resident, length, seed, RESIDENT);
        kept.push(resident);
        await assertSame(resident, plain, ["y"]);
      }
      assert.ok(live.size < kept.length, `${kept.length} caches take ${live.size} buffers`);
      await assertSame(resident, plain);
    });
  }

  test(`${name} continues one cache in two ways, and from the same tensor twice`, async (t) => {
    const fork = async ([start, step]) => {
      const trunk = await roomy([start, step]);
      const twigs = [await step(trunk, 1, 2, RESIDENT), await step(trunk, 1, 3, RESIDENT)];
      const twice = await step({ keys: twigs[0].keys, values: twigs[0].keys }, 1, 4, RESIDENT);
      return [trunk, ...twigs, twice, await step(twigs[1], 1, 5)];
    };
    const [expected, actual] = await Promise.all((await onBoth(t, nodes)).map(fork));
    for (const [i, state] of actual.entries()) await assertSame(state, expected[i]);
  });
}

test("the buffer of a growing cache has just its elements, and writes to it are fed", async (t) => {
  const [onCpu, onGpu] = await onBoth(t, DECODERS.GroupQueryAttention);
  const [expected, actual] = [await roomy(onCpu), await roomy(onGpu)];
  const { device } = env.webgpu;
  const { gpuBuffer, size } = actual.keys;
  assertTensor({ ...expected.keys, data: await floatsIn(device, gpuBuffer, size) }, expected.keys);
  expected.keys.data.fill(0.5);
  device.queue.writeBuffer(gpuBuffer, 0, expected.keys.data);
  await assertSame(await onGpu[1](actual, 1, 2), onCpu[1](expected, 1, 2));
});

test("a token's work does not include the rows of the past", async (t) => {
  const [, [start, step]] = await onBoth(t, DECODERS.GroupQueryAttention);
  const state = await step(await step(start, 400, 0, RESIDENT), 1, 1, RESIDENT);
  let most = 0;
  wrap(t, GPUComputePassEncoder.prototype, "dispatchWorkgroups", (original, x, ...rest) => {
    most = Math.max(most, x);
    original(x, ...rest);
  });
  await step(state, 1, 2, RESIDENT);
  assert.equal(most, 4);
});

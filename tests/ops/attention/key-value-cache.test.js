// A cache that stays in the runtime must give what one that goes through JavaScript gives.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CACHE, DECODERS, DEPTH, HEADS, open, outputs } from "../../support/decoders.js";
import { assertTensor, EXACT, filled } from "../../support/index.js";

function assertSame(actual, expected, names = outputs) {
  for (const name of names) assertTensor(actual[name], expected[name], EXACT);
}

for (const [name, nodes] of Object.entries(DECODERS)) {
  for (const type of ["float32", "float16"]) {
    test(`${name} generates the same in ${type} with a resident cache`, async (t) => {
      const [start, step] = await open(t, nodes, type);
      let [plain, resident] = [start, start];
      // This outgrows the first reserves.
      for (const [seed, length] of [5, ...Array(40).fill(1), 30, 1].entries()) {
        plain = step(plain, length, seed);
        resident = step(resident, length, seed, { resident: CACHE });
        assertSame(resident, plain, ["y"]);
      }
      assertSame(resident, plain);
    });
  }

  test(`${name} holds the rows that resident caches share just once`, async (t) => {
    const [, step] = await open(t, nodes, "float32");
    const past = filled("float32", [2, HEADS, 16384, DEPTH], () => 0);
    const states = [{ keys: past, values: past }];
    const grow = (count) => {
      for (let i = 0; i < count; i++) states.push(step(states.at(-1), 1, i, { resident: CACHE }));
      return process.memoryUsage.rss();
    };
    const before = grow(3);
    const copies = (grow(60) - before) / (2 * past.data.byteLength);
    assert.ok(copies < 20, `60 more tokens took the memory of ${copies} caches`);
  });

  test(`${name} continues one resident cache in two ways`, async (t) => {
    const [start, step] = await open(t, nodes, "float32");
    const fork = (options) => {
      const trunk = step(step(start, 3, 0, options), 1, 1, options);
      const twigs = [2, 3].map((seed) => step(trunk, 1, seed, options));
      return [trunk, ...twigs, ...twigs.map((twig) => step(twig, 1, 4, options))];
    };
    const plain = fork({});
    for (const [i, state] of fork({ resident: CACHE }).entries()) assertSame(state, plain[i]);
  });
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { importDemo } from "./import.js";

const { rangesOf } = await importDemo("your-model/ranges");

const ran = (name, min, max, nans = 0) => ({ name, modelOp: "Log", min, max, nans, infinities: 0 });
const outOfMemory = () => Promise.reject(new Error("out of memory"));

test("a node in a loop has one range, and the first NaN is the earliest in time", async () => {
  const runs = [ran("a", 1, 2), ran("b", NaN, NaN, 2), ran("a", NaN, NaN, 2), ran("b", -1, 0, 1)];
  const { nodes, firstNaN, isAsWritten } = await rangesOf(runs, new Map(), outOfMemory);
  assert.deepEqual(nodes, [ran("a", 1, 2, 2), ran("b", -1, 0, 3)]);
  assert.equal(firstNaN, 'the Log node "b"');
  assert.equal(isAsWritten, false);
});

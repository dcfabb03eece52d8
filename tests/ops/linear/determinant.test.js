import { test } from "node:test";
import { f32, rejectsWith, runOp } from "../../support/index.js";

test("Det takes square matrices only", async () => {
  for (const x of [f32(1), f32([1]), f32([[1, 2]])]) {
    await rejectsWith(runOp("Det", { inputs: [x] }), "INVALID_INPUT", /square/);
  }
});

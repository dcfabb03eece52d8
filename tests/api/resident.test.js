import assert from "node:assert/strict";
import { test } from "node:test";
import { InferenceSession } from "onnxlet";
import { assertTensor, f32, model, node, rejectsWith } from "../support/index.js";
import { arithmetic } from "./models.js";

const session = await InferenceSession.create(arithmetic);
const resident = ["twice"];
const doubled = (x, options) => session.runSync({ x }, { resident, ...options }).twice;

test("a resident output feeds any number of runs, and comes out when it is read", () => {
  const first = doubled(f32([1, 2]));
  assert.deepEqual([first.location, first.type, first.dims], ["cpu-pinned", "float32", [2]]);
  assertTensor(doubled(doubled(first)), f32([8, 16]));
  assertTensor(doubled(first), f32([4, 8]));
  assert.equal(first.location, "cpu-pinned");
  first.data[0] = 5;
  assert.equal(first.location, "cpu");
  assertTensor(doubled(first), f32([10, 8]));
});

test("a resident output outlives its session, and feeds another under new dims", async () => {
  const maker = await InferenceSession.create(arithmetic);
  const { twice } = await maker.run({ x: f32([1, 2]) }, { resident });
  await maker.release();
  const taker = await InferenceSession.create(
    model({ inputs: { x: "float32" }, nodes: [node("Neg", "x", "y")], outputs: ["y"] }),
  );
  assertTensor(taker.runSync({ x: twice }).y, f32([-2, -4]));
  twice.dims = [2, 1];
  assertTensor(taker.runSync({ x: twice }).y, f32([[-2], [-4]]));
});

test("a disposed or consumed tensor can be neither fed nor read", async () => {
  const [disposed, consumed] = [doubled(f32([1])), doubled(f32([1]))];
  disposed.dispose();
  assertTensor(doubled(consumed, { consume: ["x"] }), f32([4]));
  for (const gone of [disposed, consumed]) {
    await rejectsWith(() => doubled(gone), "RELEASED", /input "x".*disposed/);
    await rejectsWith(() => gone.data, "RELEASED", /disposed/);
  }
});

test("a tensor that is fed twice cannot be consumed", async () => {
  const inputs = { a: "float32", b: "float32" };
  const adder = await InferenceSession.create(
    model({ inputs, nodes: [node("Add", "a, b", "y")], outputs: ["y"] }),
  );
  const a = doubled(f32([1]));
  await rejectsWith(adder.run({ a, b: a }, { consume: ["a"] }), "INVALID_INPUT", /fed twice/);
  assertTensor(adder.runSync({ a, b: a }).y, f32([4]));
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { ARITHMETIC, assertTensor, f32, tensor, valuesOf } from "../../support/index.js";
import { assertBecomes, assertLacks, evaluate, fed, op, operatorsOf } from "../expressions.js";

const { Add, Atan, Cast, Div, Greater, IsNaN, Less, Mul, Sign, Sub, Where } = op;
const POINTS = [0, -0, 1, -2, Infinity, -Infinity];
const ys = POINTS.flatMap((y) => POINTS.map(() => y));
const xs = POINTS.flatMap(() => POINTS);
const angles = ys.map((y, i) => Math.atan2(y, xs[i]));

function pytorch(y, x, { zero = 0, pi = Math.PI, above = Greater(y, zero), left } = {}) {
  const angle = Atan(Div(y, x));
  return Where(left ?? Less(x, zero), Where(above, Add(angle, pi), Sub(angle, pi)), angle);
}

const spellings = {
  TorchScript: pytorch,
  dynamo(y, x, { zero, pi }) {
    const angle = pytorch(y, x, { zero, pi });
    return Where(IsNaN(angle), zero, angle);
  },
  PaddlePaddle: (y, x, { zero, pi }) =>
    Add(Atan(Div(y, x)), Where(Less(x, zero), Mul(Sign(y), pi), zero)),
};

for (const [exporter, spell] of Object.entries(spellings)) {
  for (const type of ["float16", "float32", "float64"]) {
    test(`atan2 of ${type} as ${exporter} spells it is right on both axes and at the origin`, async () => {
      const constants = { zero: tensor(type, 0), pi: tensor(type, Math.PI) };
      const [result] = await evaluate(
        spell(fed(tensor(type, ys)), fed(tensor(type, xs)), constants),
      );
      assertTensor(result, tensor(type, angles), ARITHMETIC);
    });
  }
}

const [y, x] = [fed(f32(ys)), fed(f32(xs))];

test("its parts are dropped, and stay right for other readers", async () => {
  await assertBecomes(pytorch(y, x), "Atan2");
});

test("its constants may be cast", async () => {
  const constants = { zero: Cast([0], { to: 1 }), pi: Cast(tensor("float64", Math.PI), { to: 1 }) };
  assertTensor((await evaluate(pytorch(y, x, constants)))[0], f32(angles));
});

test("the test of a constant operand may be folded", async () => {
  const [result] = await evaluate(pytorch(fed(f32([0, -0])), -1, { left: tensor("bool", 1) }));
  assert.deepEqual([...valuesOf(result)], [Math.fround(Math.PI), -Math.fround(Math.PI)]);
  await assertLacks(pytorch(y, -1, { left: tensor("bool", 0) }), "Atan2");
});

test("near misses keep their own meaning", async () => {
  assert.deepEqual(await operatorsOf(pytorch(y, x, { above: Less(0, y) })), ["Atan2"]);
  for (const change of [{ pi: 3 }, { zero: 1 }, { above: Less(y, 0) }, { left: Less(y, 0) }]) {
    await assertLacks(pytorch(y, x, change), "Atan2");
  }
});

import { test } from "node:test";
import { assertTensor, filled, i64, rejectsWith, runOp } from "../../support/index.js";

const einsum = (equation, ...shapes) =>
  runOp("Einsum", { inputs: shapes.map((dims) => filled("float32", dims)), attrs: { equation } });

test("a malformed equation is refused", async () => {
  for (const equation of ["i1", "i..j", "...i...", "ij->i->j"]) {
    await rejectsWith(einsum(equation, [2, 2]), "INVALID_MODEL", /malformed/);
  }
  await rejectsWith(einsum("ij->ii", [2, 2]), "INVALID_MODEL", /repeats a label/);
  await rejectsWith(einsum("ij->k", [2, 2]), "INVALID_MODEL", /no input has/);
  await rejectsWith(einsum("ij,jk", [2, 2]), "INVALID_MODEL", /2 terms, but there are 1/);
});

test("shapes must fit the equation", async () => {
  await rejectsWith(einsum("ij", [2]), "INVALID_INPUT", /does not fit/);
  await rejectsWith(einsum("ij...", [2]), "INVALID_INPUT", /does not fit/);
  await rejectsWith(einsum("ij,jk", [2, 3], [4, 2]), "INVALID_INPUT", /axis 0 of input 1/);
  await rejectsWith(einsum("ii", [1, 3]), "INVALID_INPUT", /axis 1 of input 0/);
});

test("int64 is exact beyond 2^53", async () => {
  const inputs = [i64([2n ** 60n, 1n]), i64([-3n, 1n])];
  const y = await runOp("Einsum", { inputs, attrs: { equation: "i,i" } });
  assertTensor(y, i64(1n - 3n * 2n ** 60n));
});

import { test } from "node:test";
import { assertTensor, f32, filled, i64, runOp } from "../../support/index.js";
import { testRefusals } from "../../support/refusals.js";

const x = f32([[[1, 2, 3]]]);

for (const type of ["MaxPool", "AveragePool", "LpPool"]) {
  const pool = (attrs) => ({ inputs: [x], attrs: { kernel_shape: [2], ...attrs } });
  testRefusals(type, [
    ["a node without a kernel", { inputs: [x] }, /kernel_shape/, "INVALID_MODEL"],
    ["a stride of 0", pool({ strides: [0] }), /strides/, "INVALID_MODEL"],
    ["an unknown auto_pad", pool({ auto_pad: "SAME" }), /"SAME"/, "INVALID_MODEL"],
    ["a kernel of another rank", pool({ kernel_shape: [1, 1] }), /spatial axes/],
    ["a window longer than the input", pool({ kernel_shape: [5] }), /does not fit/],
    [
      "ceil_mode before it had one",
      { opset: 9, ...pool({ ceil_mode: 1 }) },
      /ceil_mode/,
      "INVALID_MODEL",
    ],
  ]);
}
testRefusals("GlobalAveragePool", [["a vector", { inputs: [f32([1])] }, /spatial axis/]]);
testRefusals("MaxUnpool", [
  [
    "an index past the output",
    { inputs: [x, i64([[[0, 1, 4]]])], attrs: { kernel_shape: [2] } },
    /index 4/,
  ],
  [
    "indices of another shape",
    { inputs: [x, i64([0])], attrs: { kernel_shape: [2] } },
    /\[1,1,3\]/,
  ],
]);

test("the maximum of negative infinities is not the padding's", async () => {
  const inputs = [f32([[[-Infinity, -Infinity]]])];
  const [y, indices] = await runOp("MaxPool", {
    inputs,
    attrs: { kernel_shape: [2], pads: [1, 1] },
    outputs: 2,
  });
  assertTensor(y, f32([[[-Infinity, -Infinity, -Infinity]]]));
  assertTensor(indices, i64([[[0, 0, 1]]]));
});

test("a stride far past the input leaves one window", async () => {
  const inputs = [f32([[[1, 2, 3, 6, 9]]])];
  const attrs = { kernel_shape: [4], strides: [2 ** 30 - 1] };
  assertTensor(await runOp("MaxPool", { inputs, attrs }), f32([[[6]]]));
  assertTensor(await runOp("AveragePool", { inputs, attrs }), f32([[[3]]]));
});

test("a window that is too long by a stride, and less than two, leaves no outputs", async () => {
  for (const type of ["MaxPool", "AveragePool", "LpPool"]) {
    for (const [kernel, stride] of [
      [4, 1],
      [5, 2],
      [6, 2],
    ]) {
      const y = await runOp(type, {
        inputs: [x],
        attrs: { kernel_shape: [kernel], strides: [stride] },
      });
      assertTensor(y, f32([], [1, 1, 0]));
    }
  }
});

test("under ceil_mode no window starts in the padding at the end", async () => {
  const attrs = { kernel_shape: [2], pads: [0, 4], ceil_mode: 1 };
  assertTensor(await runOp("MaxPool", { inputs: [x], attrs }), f32([[[2, 3, 3]]]));
});

test("the long axes of an empty input take no time", async () => {
  const inputs = [f32([], [1, 1, 40_000, 40_000, 0])];
  const attrs = { kernel_shape: [39_991, 39_991, 1], pads: [0, 0, 1, 0, 0, 0] };
  const y = await runOp("LpPool", { inputs, attrs });
  assertTensor(
    y,
    filled("float32", [1, 1, 10, 10, 1], () => 0),
  );
});

test("MaxUnpool undoes a MaxPool that left an edge over, wherever the maxima were", async () => {
  const places = [0, 2, 10, 12];
  const inputs = [f32([1, 2, 3, 4], [1, 1, 2, 2]), i64(places, [1, 1, 2, 2]), i64([1, 1, 5, 5])];
  const y = await runOp("MaxUnpool", { inputs, attrs: { kernel_shape: [2, 2], strides: [2, 2] } });
  assertTensor(
    y,
    filled("float32", [1, 1, 5, 5], (i) => places.indexOf(i) + 1),
  );
});

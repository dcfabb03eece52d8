// Cases that other runtimes got wrong. Each runs with the optimizer off and on.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  ARITHMETIC,
  assertTensor,
  elementTypes,
  f32,
  filled,
  i64,
  node,
  rejectsWith,
  runGraph,
  runOp,
  seeded,
  tensor,
} from "../support/index.js";

const signal = (values) => f32([[values]]);
const row = (values) => f32([[[values]]]);
const empty = () => f32([]);

/** A test that one operator gives `expected`. */
function gives(name, type, options, expected) {
  test(name, async () => assertTensor(await runOp(type, options), expected));
}

describe("padding", () => {
  const transposed = (auto_pad) => ({
    opset: 11,
    inputs: [signal([1, 2, 3]), signal([1, 1, 1])],
    attrs: { auto_pad, strides: [2] },
  });
  gives(
    "ConvTranspose with SAME_UPPER trims the odd pad from the end",
    "ConvTranspose",
    transposed("SAME_UPPER"),
    signal([1, 1, 3, 2, 5, 3]),
  );
  gives(
    "ConvTranspose with SAME_LOWER trims the odd pad from the start",
    "ConvTranspose",
    transposed("SAME_LOWER"),
    signal([1, 3, 2, 5, 3, 3]),
  );
  gives(
    "Conv with SAME_LOWER puts the odd pad first",
    "Conv",
    { inputs: [signal([1, 2, 3]), signal([1, 1])], attrs: { auto_pad: "SAME_LOWER" } },
    signal([1, 3, 5]),
  );
  gives(
    "auto_pad takes dilations into account",
    "Conv",
    {
      inputs: [signal([1, 2, 3, 4, 5]), signal([1, 1, 1])],
      attrs: { auto_pad: "SAME_UPPER", dilations: [2] },
    },
    signal([4, 6, 9, 6, 8]),
  );
  gives(
    "ceil_mode adds no window that starts in the padding",
    "MaxPool",
    {
      inputs: [signal([1, 2, 3, 4, 5])],
      attrs: { kernel_shape: [2], strides: [2], pads: [1, 1], ceil_mode: 1 },
    },
    signal([1, 3, 5]),
  );
});

describe("ConvTranspose with output_shape", () => {
  /** Two channels of three elements to a side, at stride 2: of 7 places, 6 are kept from `start`. */
  function naive(x, w, rank, start) {
    const cells = 3 ** rank;
    const digits = (index) => [...index.toString(3).padStart(rank, "0")].map(Number);
    const y = filled("float32", [1, 2, ...Array(rank).fill(6)], () => 0);
    for (const [source, value] of x.data.entries()) {
      for (const [tap, weight] of w.data.entries()) {
        const offsets = digits(tap % cells);
        const place = digits(source).map((at, axis) => 2 * at + offsets[axis] - start);
        if (place.some((at) => at < 0 || at >= 6)) continue;
        y.data[place.reduce((index, at) => index * 6 + at, Math.floor(tap / cells))] +=
          value * weight;
      }
    }
    return y;
  }

  for (const rank of [1, 2, 3]) {
    const each = (value) => Array(rank).fill(value);
    for (const [name, attrs, start] of [
      ["trims the end under SAME_UPPER", { auto_pad: "SAME_UPPER" }, 0],
      ["trims the start under SAME_LOWER", { auto_pad: "SAME_LOWER" }, 1],
      ["trims the start without auto_pad", {}, 1],
      ["ignores pads", { pads: [...each(0), ...each(2)] }, 1],
    ]) {
      test(`${name}, in ${rank}-D`, async () => {
        const random = seeded(rank);
        const x = random.floats([1, 1, ...each(3)]);
        const w = random.floats([1, 2, ...each(3)]);
        const y = await runOp("ConvTranspose", {
          inputs: [x, w],
          attrs: { strides: each(2), output_shape: each(6), ...attrs },
        });
        assertTensor(y, naive(x, w, rank, start), ARITHMETIC);
      });
    }
  }
});

describe("Resize", () => {
  const x = row([1, 2]);
  const scales = f32([1, 1, 1, 2]);
  const sizes = i64([1, 1, 1, 4]);
  gives(
    "opset 11 takes an empty roi and scales as absent",
    "Resize",
    { opset: 11, inputs: [x, empty(), empty(), sizes] },
    row([1, 1, 2, 2]),
  );
  gives(
    "opset 13 lets roi and scales be left out",
    "Resize",
    { opset: 13, inputs: [x, null, null, sizes] },
    row([1, 1, 2, 2]),
  );
  gives(
    "opset 10 has scales second, and asymmetric coordinates",
    "Resize",
    { opset: 10, inputs: [x, scales], attrs: { mode: "linear" } },
    row([1, 1.5, 2, 2]),
  );
  gives(
    "round_prefer_ceil takes the later element on a tie",
    "Resize",
    {
      opset: 13,
      inputs: [filled("float32", [1, 1, 20]), null, null, i64([1, 1, 6])],
      attrs: { nearest_mode: "round_prefer_ceil" },
    },
    signal([1, 5, 8, 11, 15, 18]),
  );
  // The length is 5 * 0.7 = 3.5, so the step is (5 - 1) / (3 - 1).
  gives(
    "align_corners divides by the rounded output length",
    "Resize",
    {
      inputs: [filled("float32", [1, 1, 5]), null, f32([1, 1, 0.7])],
      attrs: { mode: "linear", coordinate_transformation_mode: "align_corners" },
    },
    signal([0, 2, 4]),
  );
  gives(
    "opset 18 has axes and keep_aspect_ratio_policy",
    "Resize",
    {
      opset: 18,
      inputs: [x, null, null, i64([2, 9])],
      attrs: { axes: [2, 3], keep_aspect_ratio_policy: "not_larger" },
    },
    f32([1, 1, 2, 2, 1, 1, 2, 2], [1, 1, 2, 4]),
  );

  for (const [name, inputs] of [
    ["both scales and sizes are an error", [x, null, scales, sizes]],
    ["neither scales nor sizes is an error", [x]],
  ]) {
    test(name, () =>
      assert.rejects(runOp("Resize", { opset: 13, inputs }), {
        code: /^INVALID_(MODEL|INPUT)$/,
        message: /scales.*sizes|sizes.*scales/,
      }),
    );
  }

  for (const [name, value] of Object.entries({
    antialias: 1,
    axes: [0, 1, 2, 3],
    keep_aspect_ratio_policy: "stretch",
  })) {
    test(`${name} is an error before opset 18`, () => {
      const options = { opset: 13, inputs: [x, null, null, sizes], attrs: { [name]: value } };
      return rejectsWith(runOp("Resize", options), "INVALID_MODEL", new RegExp(name));
    });
  }
});

describe("old opsets", () => {
  const deep = filled("float32", [1, 8, 1, 1]);
  gives(
    "DepthToSpace is DCR before opset 11",
    "DepthToSpace",
    { opset: 9, inputs: [deep], attrs: { blocksize: 2 } },
    f32([0, 2, 4, 6, 1, 3, 5, 7], [1, 2, 2, 2]),
  );
  gives(
    "DepthToSpace has CRD from opset 11",
    "DepthToSpace",
    { opset: 11, inputs: [deep], attrs: { blocksize: 2, mode: "CRD" } },
    filled("float32", [1, 2, 2, 2]),
  );
  test("DepthToSpace has no mode before opset 11", () => {
    const options = { opset: 9, inputs: [deep], attrs: { blocksize: 2, mode: "CRD" } };
    return rejectsWith(runOp("DepthToSpace", options), "INVALID_MODEL", /mode/);
  });
  gives(
    "Softmax at opset 11 spans all axes from the second on",
    "Softmax",
    { opset: 11, inputs: [filled("float32", [2, 3, 4], () => 0)] },
    filled("float32", [2, 3, 4], () => 1 / 12),
  );
  gives(
    "PRelu at opset 6 has a slope per channel",
    "PRelu",
    { opset: 6, inputs: [filled("float32", [1, 2, 2], () => -1), f32([2, 3])] },
    f32([-2, -2, -3, -3], [1, 2, 2]),
  );
});

describe("graphs", () => {
  test("the zeros of a Pad take part in the MaxPool after it", async () => {
    const { y } = await runGraph({
      inputs: { x: signal([-1, -2]) },
      initializers: { pads: i64([0, 0, 1, 0, 0, 1]) },
      nodes: [
        node("Pad", "x, pads", "padded"),
        node("MaxPool", "padded", "y", { kernel_shape: [2] }),
      ],
      outputs: ["y"],
    });
    assertTensor(y, signal([0, -1, 0]));
  });

  test("a Cast to int32 truncates before a Cast to bool", async () => {
    const { y } = await runGraph({
      inputs: { x: signal([-0.2, 0, 0.1, 1]) },
      nodes: [
        node("Cast", "x", "whole", { to: elementTypes.int32.id }),
        node("Cast", "whole", "y", { to: elementTypes.bool.id }),
      ],
      outputs: ["y"],
    });
    assertTensor(y, tensor("bool", [[[0, 0, 0, 1]]]));
  });

  test("nodes may come in any order", async () => {
    const { y } = await runGraph({
      inputs: { x: signal([-1, 2]) },
      nodes: [node("Relu", "negated", "y"), node("Neg", "x", "negated")],
      outputs: ["y"],
    });
    assertTensor(y, signal([1, 0]));
  });
});

describe("integers", () => {
  gives(
    "Slice takes an end beyond 32 bits",
    "Slice",
    { inputs: [f32([1, 2, 3]), i64([1]), i64([2n ** 63n - 1n])] },
    f32([2, 3]),
  );
  gives(
    "MatMulInteger does not saturate on full-range products",
    "MatMulInteger",
    { inputs: [tensor("uint8", [[255, 255]]), tensor("int8", [127, 127], [2, 1])] },
    tensor("int32", [[64770]]),
  );
  gives(
    "CumSum takes its axis as a list of one",
    "CumSum",
    { inputs: [f32([1, 2, 3]), i64([0])] },
    f32([1, 3, 6]),
  );

  for (const type of ["int8", "int16", "uint8", "uint16", "uint32", "uint64"]) {
    gives(
      `Mod takes ${type}`,
      "Mod",
      { inputs: [tensor(type, [127, 4]), tensor(type, [10, 5])] },
      tensor(type, [7, 4]),
    );
  }

  for (const type of [
    "float16",
    "float32",
    "float64",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
  ]) {
    gives(
      `OneHot takes indices of ${type}`,
      "OneHot",
      { inputs: [tensor(type, [2, 0]), i64(3), f32([0, 1])] },
      f32([0, 0, 1, 1, 0, 0], [2, 3]),
    );
  }
});

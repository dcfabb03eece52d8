// Quantizers and products of bytes give the CPU's very numbers, at sizes around each tile.
import assert from "node:assert/strict";
import { test } from "node:test";
import { EXACT } from "../../support/compare.js";
import { f32, filled, model, node, seeded, tensor } from "../../support/index.js";
import { assertAsOnCpu, assertModelAsOnCpu } from "../agreement.js";

const random = seeded(15);
const around = (size) => [size - 1, size, size + 1];
const u8 = (...dims) => random.ints("uint8", dims, 0, 255);
const s8 = (...dims) => random.ints("int8", dims, -128, 127);
const scales = (...dims) => random.floats(dims, 0.01, 0.05);

async function assertExact(type, method, inputs, options = {}) {
  const nodes = await assertAsOnCpu(type, { inputs, tolerance: EXACT, ...options });
  assert.equal(nodes.at(-1).kernel, method);
}

/** The float32 that lies so many places further from zero. */
function neighbour(value, places) {
  const floats = Float32Array.of(value);
  new Int32Array(floats.buffer)[0] += places;
  return floats[0];
}

test("a ratio within a few places of a tie is rounded as on the CPU", async () => {
  const scale = filled("float32", [2000], () => 2 ** random.float(-140, 100));
  const x = filled("float32", [2000, 7], (index) => {
    const tie = random.int(-30000, 30000) + 0.5;
    return neighbour(tie * scale.data[Math.floor(index / 7)], (index % 7) - 3);
  });
  const zero = filled("int16", [2000], () => 0);
  await assertExact("QuantizeLinear", "quantize", [x, scale, zero], { attrs: { axis: 0 } });
});

test("zeros, infinities and NaN are quantized as on the CPU, as values and as scales", async () => {
  const values = [0, -0, 1, -3, 1e-44, 3e38, -3e38, Infinity, -Infinity, Number.NaN];
  const count = values.length;
  const x = filled("float32", [count, count], (index) => values[Math.floor(index / count)]);
  await assertExact("QuantizeLinear", "quantize", [x, f32(values), s8(count)]);
});

test("halves are divided in their own precision", async () => {
  for (const type of ["float16", "bfloat16"]) {
    const x = filled(type, [203], () => random.float(-30, 30));
    const inputs = [x, tensor(type, 0.013), tensor("int16", 7)];
    await assertExact("QuantizeLinear", "quantize", inputs);
  }
});

test("blocks of 4-bit values end anywhere in a word", async () => {
  const attrs = { axis: 1, block_size: 4 };
  for (const length of [...around(8), 171]) {
    const blocks = [1, Math.ceil(length / 4), 3];
    const grid = [scales(...blocks), random.ints("int4", blocks, -2, 2)];
    const x = random.floats([1, length, 3], -0.3, 0.3);
    await assertExact("QuantizeLinear", "quantize", [x, ...grid], { attrs });
    const codes = random.ints("int4", x.dims, -8, 7);
    await assertExact("DequantizeLinear", "dequantize", [codes, ...grid], { attrs });
  }
});

test("a dynamic range takes in the last element, in one dispatch or in two", async () => {
  for (const size of [0, ...around(2048), ...around(16384), 2 ** 20 + 4099]) {
    const x = random.floats([size]);
    x.data[size - 1] = random.pick([-1.7, 1.3]);
    await assertExact("DynamicQuantizeLinear", "dynamic_quantize", [x], { outputs: 3 });
  }
});

function assertProduct(rows, depth, columns, method, batch = []) {
  const inputs = [u8(...batch, rows, depth), s8(...batch, depth, columns), u8(), s8(columns)];
  return assertExact("MatMulInteger", method, inputs);
}

test("a product of bytes in small tiles", async () => {
  for (const step of [-4, -1, 0, 1, 4]) {
    await assertProduct(32 + step, 64 + step, 32 + step, "integer_matmul");
  }
});

test("a product of bytes in large tiles", async () => {
  for (const step of [-4, -1, 0, 1, 4]) {
    await assertProduct(256 + step, 32 + step, 256 + step, "integer_matmul", [2, 3]);
  }
});

test("a product of a few rows of bytes", async () => {
  for (const step of [-4, -1, 0, 1, 4]) {
    await assertProduct(random.int(1, 3), 128 + step, 16 + step, "integer_matmul_row");
  }
});

test("a sum past 32 bits wraps around", async () => {
  const full = (...dims) => filled("uint8", dims, () => 255);
  await assertExact("MatMulInteger", "integer_matmul_row", [full(1, 70_000), full(70_000, 4)]);
  await assertExact("MatMulInteger", "integer_matmul", [full(4, 70_000), full(70_000, 4)]);
});

test("a dynamic product reads its scale and its zero point on the device", async () => {
  for (const rows of [1, 33]) {
    const inputs = [random.floats([rows, 40]), s8(40, 36), scales(36), s8(36), random.floats([36])];
    const method = rows === 1 ? "integer_matmul_row" : "integer_matmul";
    await assertExact("com.microsoft.DynamicQuantizeMatMul", method, inputs);
  }
});

function assertConv(method, x, w, attrs) {
  const outputs = w.dims[0];
  const inputs = [x, scales(), u8(), w, scales(outputs), s8(outputs), f32(0.4), u8()];
  inputs.push(random.ints("int32", [outputs], -9000, 9000));
  return assertExact("com.microsoft.QLinearConv", method, inputs, {
    attrs: { channels_last: 1, pads: [1, 2, 1, 0], ...attrs },
  });
}

test("a convolution of bytes pads with the zero point, in both tiles", async () => {
  for (const channels of [3, 4]) {
    const attrs = { group: 2, strides: [2, 1], dilations: [1, 2] };
    await assertConv("integer_conv", u8(2, 7, 9, 2 * channels), s8(66, channels, 3, 3), attrs);
    await assertConv("integer_conv", u8(1, 57, 56, channels), s8(124, channels, 3, 3));
  }
});

test("a depthwise convolution of bytes", async () => {
  for (const group of around(8)) {
    for (const width of around(4)) {
      await assertConv("integer_depthwise", u8(2, 5, width, group), s8(group, 1, 3, 3), { group });
    }
  }
  await assertConv("integer_depthwise", u8(1, 5, 9, 6), s8(12, 1, 3, 3), { group: 6 });
});

test("sums of bytes and tables of them end anywhere in a word", async () => {
  for (const size of around(512)) {
    for (const b of [s8(3, size), s8(size)]) {
      const feeds = { a: s8(3, size), b };
      const bytes = model({
        nodes: [
          node("DequantizeLinear", ["a", "scale", "zero"], ["left"]),
          node("DequantizeLinear", ["b", "scale", "zero"], ["right"]),
          node("Add", ["left", "right"], ["sum"]),
          node("QuantizeLinear", ["sum", "twice", "zero"], ["y"]),
          node("DequantizeLinear", ["y", "twice", "zero"], ["real"]),
          node("Sigmoid", ["real"], ["gate"]),
          node("QuantizeLinear", ["gate", "scale", "zero"], ["z"]),
        ],
        inputs: feeds,
        // With these, every other sum is close to a tie.
        initializers: { scale: f32(0.013), twice: f32(0.026), zero: tensor("int8", -5) },
        outputs: ["y", "z"],
      });
      const nodes = await assertModelAsOnCpu(bytes, feeds, { tolerance: EXACT });
      assert.deepEqual(
        nodes.map(({ kernel }) => kernel),
        ["quantized_add", "lookup"],
      );
    }
  }
});

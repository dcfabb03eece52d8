// web_demo's tiling, on the bundled model.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { root } from "../../tools/setup/shell.js";
import { seeded } from "../support/index.js";
import { library } from "../support/library.js";
import { importDemo } from "./import.js";

const { upscale, checkSize } = await importDemo("upscale/upscale");
const session = await library.InferenceSession.create(join(root, "web_demo/assets/upscaler.onnx"));
after(() => session.release());

function picture(width, height, pixel) {
  const rows = Array.from({ length: width * height }, (_, at) =>
    pixel(at % width, Math.floor(at / width)),
  );
  return { width, height, data: Uint8ClampedArray.from(rows.flat()) };
}

function pixels({ data }) {
  return Array.from({ length: data.length / 4 }, (_, at) => [...data.subarray(4 * at, 4 * at + 4)]);
}

for (const [kind, alpha] of [
  ["an opaque", () => 255],
  ["a partly translucent", (x, y) => (x > 30 && y > 20 ? 160 : 255)],
]) {
  test(`tiles of ${kind} picture give the same result as the whole`, async () => {
    const random = seeded(1);
    const level = () => random.int(0, 255);
    const noise = picture(49, 37, (x, y) => [level(), level(), level(), alpha(x, y)]);
    const whole = await upscale(session, noise, { tile: 49 });
    for (const tile of [5, 16, 48]) {
      const { data } = await upscale(session, noise, { tile });
      const errors = data.map((value, at) => Math.abs(value - whole.data[at])).filter(Boolean);
      // Sums in another order may round a rare value the other way.
      assert.ok(errors.length <= 8 && errors.every((error) => error === 1), `${tile}: ${errors}`);
    }
  });
}

test("flat colour stays exact, up to the border and in a single pixel", async () => {
  for (const colour of [
    [200, 30, 99, 255],
    [200, 30, 99, 77],
  ]) {
    for (const [width, height] of [
      [1, 1],
      [1, 9],
      [20, 3],
    ]) {
      const flat = (scale) => picture(scale * width, scale * height, () => colour);
      assert.deepEqual(await upscale(session, flat(1)), flat(2));
    }
  }
});

test("an edge comes out sharper than by interpolation", async () => {
  const step = picture(16, 16, (x) => (x < 8 ? [50, 50, 50, 255] : [200, 200, 200, 255]));
  const [[dark], [light]] = pixels(await upscale(session, step)).slice(16 * 32 + 15);
  // Bilinear rises by 75 between the two middle pixels, and bicubic by 89.
  assert.ok(light - dark > 100, `${dark} to ${light}`);
});

test("a grey picture stays grey", async () => {
  const random = seeded(2);
  const grey = picture(12, 12, () => [...Array(3).fill(random.int(0, 255)), 255]);
  for (const [red, green, blue] of pixels(await upscale(session, grey))) {
    assert.deepEqual([green, blue], [red, red]);
  }
});

test("colour under transparent pixels leaves no fringe", async () => {
  const disc = (hidden) =>
    picture(16, 16, (x, y) => (Math.hypot(x - 8, y - 8) < 5 ? [250, 200, 0, 255] : hidden));
  const result = await upscale(session, disc([0, 0, 0, 0]));
  assert.deepEqual(await upscale(session, disc([0, 0, 255, 0])), result);
  const visible = pixels(result).filter((pixel) => pixel[3] > 0);
  assert.deepEqual(new Set(visible.map((pixel) => `${pixel.slice(0, 3)}`)), new Set(["250,200,0"]));
});

test("an outline leaves no specks outside it and no pinholes inside", async () => {
  const half = picture(16, 4, (x) => [250, 200, 0, x < 8 ? 0 : 255]);
  const alphas = pixels(await upscale(session, half)).map((pixel) => pixel[3]);
  assert.deepEqual(alphas.slice(0, 14), Array(14).fill(0));
  assert.deepEqual(alphas.slice(18, 32), Array(14).fill(255));
});

test("progress rises to 1, tile by tile", async () => {
  const shares = [];
  const black = picture(8, 5, () => [0, 0, 0, 255]);
  await upscale(session, black, { tile: 4, onProgress: (share) => shares.push(share) });
  assert.deepEqual(shares, [0.25, 0.5, 0.75, 1]);
});

test("a picture over 64 megapixels is refused", () => {
  checkSize({ width: 8000, height: 8000 });
  assert.throws(() => checkSize({ width: 8001, height: 8000 }), /8001×8000 .* 64 megapixels/);
});

// Making and reading picture files, for the tests of the command and the page.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { prepareDemo } from "../../../tools/demo/prepare.js";
import { root } from "../../../tools/setup/shell.js";

prepareDemo();
export const sharp = createRequire(join(root, "web_demo/package.json"))("sharp");

export const RED = [200, 60, 50, 255];
export const GREEN = [70, 160, 80, 255];
export const BLUE = [60, 90, 170, 255];
export const YELLOW = [230, 200, 70, 255];

/** A 64×32 picture with a colour in each quarter, in reading order. */
export function quarters(colours = [RED, GREEN, BLUE, YELLOW]) {
  const colourAt = (_, at) => colours[(at % 64 < 32 ? 0 : 1) + (at < 64 * 16 ? 0 : 2)];
  const data = Uint8Array.from(Array.from({ length: 64 * 32 }, colourAt).flat());
  return sharp(data, { raw: { width: 64, height: 32, channels: 4 } });
}

/** Checks a PNG's size, and the colour in the middle of each quarter. */
export async function assertQuarters(png, [width, height], colours, tolerance = 1) {
  const { data, info } = await sharp(png).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  assert.equal((await sharp(png).metadata()).format, "png");
  assert.deepEqual([info.width, info.height], [width, height]);
  for (const [index, colour] of colours.entries()) {
    const x = Math.floor(width * (index % 2 ? 0.75 : 0.25));
    const y = Math.floor(height * (index < 2 ? 0.25 : 0.75));
    const found = [...data.subarray(4 * (y * width + x)).subarray(0, 4)];
    const near = found.every((value, channel) => Math.abs(value - colour[channel]) <= tolerance);
    assert.ok(near, `quarter ${index} is ${found}, not ${colour}`);
  }
}

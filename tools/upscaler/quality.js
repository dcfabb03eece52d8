// How near the upscaler, run by onnxlet, comes to photographs that it was not trained on.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { InferenceSession } from "onnxlet";
import { buildForNode } from "../demo/bundle.js";
import { python } from "../setup/python.js";
import { root, setUp } from "../setup/shell.js";
import { HELD_OUT, picturePaths } from "./pictures.js";

/**
 * The peak signal-to-noise ratio in decibels, over red, green and blue of every pixel.
 * @param {{ data: Uint8ClampedArray }} picture
 * @param {{ data: Uint8ClampedArray }} original
 * @returns {number}
 */
export function psnr({ data }, original) {
  let squares = 0;
  for (let at = 0; at < data.length; at++) {
    if (at % 4 !== 3) squares += (data[at] - original.data[at]) ** 2;
  }
  return 10 * Math.log10(255 ** 2 / (squares / (data.length * 0.75)));
}

/** @returns {Promise<{ name: string, bicubic: number, model: number }[]>} */
export async function measureQuality() {
  const folder = join(root, "build", "upscaler-baseline");
  mkdirSync(folder, { recursive: true });
  setUp(python("pillow"), ["tools/upscaler/baseline.py", folder, ...picturePaths(HELD_OUT)]);
  const { upscale } = await import(pathToFileURL(await buildForNode("upscale")).href);
  const { readPicture } = await import(pathToFileURL(await buildForNode("picture-file")).href);
  const session = await InferenceSession.create(join(root, "web_demo/assets/upscaler.onnx"));
  const rows = [];
  for (const name of HELD_OUT) {
    const [original, halved, bicubic] = await Promise.all(
      ["original", "halved", "bicubic"].map((kind) => readPicture(join(folder, `${kind}-${name}`))),
    );
    const model = await upscale(session, halved);
    rows.push({ name, bicubic: psnr(bicubic, original), model: psnr(model, original) });
  }
  await session.release();
  return rows;
}

// Prints the PSNR of bicubic and of the upscaler: node tools/upscaler/evaluate.js
import { prepareDemo } from "../demo/prepare.js";

prepareDemo();
const { measureQuality } = await import("./quality.js");
const rows = await measureQuality();

/** @param {"bicubic" | "model"} method */
const mean = (method) => rows.reduce((sum, row) => sum + row[method], 0) / rows.length;

console.log("| Photograph | Bicubic, dB | Upscaler, dB | Gain, dB |\n| --- | --- | --- | --- |");
const means = { name: "mean", bicubic: mean("bicubic"), model: mean("model") };
for (const { name, bicubic, model } of [...rows, means]) {
  const figures = [bicubic, model, model - bicubic].map((figure) => figure.toFixed(2));
  console.log(`| ${name} | ${figures.join(" | ")} |`);
}

// Each view on WebGPU, with Chromium's software adapter.
import assert from "node:assert/strict";
import { test } from "node:test";
import { filled, model, node } from "../../support/index.js";
import { assertQuarters, BLUE, GREEN, quarters, RED, YELLOW } from "./pictures.js";
import { file, openView, outcome, save } from "./site.js";
import { decoderFiles, encoderFiles } from "./tiny-models.js";
import { choose, run } from "./your-model.js";

const ON_THE_GPU = /on the GPU, google swiftshader/;
const twice = model({
  opset: 17,
  inputs: { x: "float32[2,4]" },
  initializers: { w: filled("float32", [4, 4], (at) => (at % 5 ? 0 : 2)) },
  nodes: [node("MatMul", "x, w", "y")],
  outputs: { y: "float32[2,4]" },
});

const chooseDevice = (page, label) => page.getByLabel("Run on").selectOption({ label });

/** Has a worker lose its device at its next use of it. */
function loseDevice(worker) {
  return worker.evaluate(() => {
    const { createCommandEncoder } = GPUDevice.prototype;
    GPUDevice.prototype.createCommandEncoder = function () {
      Object.assign(GPUDevice.prototype, { createCommandEncoder });
      this.destroy();
      return this.createCommandEncoder();
    };
  });
}

async function loadOnGpu(page, files) {
  await chooseDevice(page, "GPU");
  await page.locator("[type=file]").setInputFiles(files);
  assert.equal(await outcome(page, ".picker"), "Ready.");
}

test("a picture is upscaled again when the GPU is chosen", async (t) => {
  const page = await openView(t, "upscale");
  await page.locator("[type=file]").setInputFiles(file("a.png", await quarters().png().toBuffer()));
  // Left to itself, the page passes over a software adapter.
  assert.match(await outcome(page), /^Upscaled a\.png .* on the CPU\.$/);
  await chooseDevice(page, "GPU");
  assert.match(await outcome(page), ON_THE_GPU);
  const { bytes } = await save(page, "Save PNG");
  await assertQuarters(bytes, [128, 64], [RED, GREEN, BLUE, YELLOW], 3);
});

test("upscaling tells of a lost device and starts over", async (t) => {
  const page = await openView(t, "upscale");
  await page.locator("[type=file]").setInputFiles(file("a.png", await quarters().png().toBuffer()));
  await outcome(page);
  page.once("worker", loseDevice);
  await chooseDevice(page, "GPU");
  assert.match(await outcome(page), /on the GPU.* The GPU was lost/);
  const { bytes } = await save(page, "Save PNG");
  await assertQuarters(bytes, [128, 64], [RED, GREEN, BLUE, YELLOW], 3);
});

test("your model tells of a lost device, and runs again", async (t) => {
  const page = await openView(t, "your-model");
  await chooseDevice(page, "GPU");
  await choose(page, file("twice.onnx", twice));
  page.once("worker", loseDevice);
  assert.match(await run(page), /^Cannot run it: the GPU was lost\. Run it again/);
  assert.match(await run(page), ON_THE_GPU);
  await chooseDevice(page, "CPU");
  assert.ok(await page.locator(".results").isHidden());
});

test("a race on the GPU is against onnxruntime-web's WebGPU, and gives a report", async (t) => {
  const page = await openView(t, "your-model");
  await chooseDevice(page, "GPU");
  await page.locator(".model-files").setInputFiles(file("twice.onnx", twice));
  await page.getByRole("button", { name: "Race onnxruntime-web" }).click();
  assert.match(await outcome(page, ".running"), ON_THE_GPU);
  assert.ok(page.requested.some((address) => address.includes("ort.webgpu")));
  assert.match(await page.locator("code").textContent(), /executionProviders: \["webgpu"\]/);
  await page.getByRole("button", { name: "Copy a report" }).click();
  await page.getByText("Copied").waitFor();
  const report = await page.evaluate(() => navigator.clipboard.readText());
  for (const line of [
    /^Model: twice\.onnx, \d+ B$/m,
    /^Inputs: x, float32 \[2,4\]$/m,
    /^Ran on: the GPU, google swiftshader/m,
    /^onnxlet [\d.]+: median \S+ ms/m,
    /^onnxruntime-web [\d.]+: median \S+ ms/m,
    /The outputs are equal\.$/,
  ]) {
    assert.match(report, line);
  }
});

test("a search tells of a lost device and goes on, and follows the choice", async (t) => {
  const page = await openView(t, "search");
  await page.locator("textarea").fill("The cat sleeps. The train leaves.");
  await loadOnGpu(page, encoderFiles);
  const search = async (query) => {
    await page.getByRole("searchbox").fill(query);
    const status = await outcome(page, ".searching");
    assert.ok((await page.locator(".passage").first().textContent()).includes(query));
    return status;
  };
  assert.match(await search("train"), ON_THE_GPU);
  await loseDevice(page.workers().at(-1));
  assert.match(await search("cat"), /on the GPU.* The GPU was lost/);
  assert.doesNotMatch(await search("train"), /lost/);
  await chooseDevice(page, "CPU");
  assert.equal(await outcome(page, ".picker"), "Ready.");
  assert.match(await search("cat"), /on the CPU\.$/);
});

test("a chat tells of a lost device and goes on", async (t) => {
  const page = await openView(t, "generate");
  await loadOnGpu(page, decoderFiles);
  await page.getByLabel("Temperature").fill("0");
  await page.getByLabel("Most tokens").fill("3");
  const ask = async () => {
    await page.getByLabel("Your message").fill("Well?");
    await page.keyboard.press("Enter");
    const last = page.locator(".answer:last-child[aria-busy=false]");
    assert.equal(await last.locator(".text").textContent(), "yes yes yes");
    return last.locator(".hint").textContent();
  };
  assert.match(await ask(), ON_THE_GPU);
  await loseDevice(page.workers().at(-1));
  assert.match(await ask(), /on the GPU.*the GPU was lost/);
});

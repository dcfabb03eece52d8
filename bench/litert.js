// LiteRT.js on its wasm back end, which is XNNPACK. Browsers only.
import { loadAndCompile, loadLiteRt, Tensor } from "@litertjs/core";
import { checkOutputs } from "../tools/models/agreement.js";
import { timed } from "./pairing.js";
import { timedCase } from "./runtimes.js";

/**
 * One run, from a typed array to a typed array as for the other runtimes.
 * @param {import("./jobs.js").Job} job
 * @param {import("../tools/models/cases.js").Read} read
 */
export async function litertRun({ model, threads }, read) {
  await loadLiteRt("/bench/node_modules/@litertjs/core/wasm/", { threads: threads > 1 });
  const compiled = await loadAndCompile(await read("model.tflite"), {
    accelerator: "wasm",
    cpuOptions: { numThreads: threads },
  });
  const { inputs, readOutputs } = await timedCase(read);
  const { data, dims } = /** @type {import("../tools/models/cases.js").PlainTensor} */ (
    inputs.input
  );

  async function run() {
    const input = new Tensor(data, dims);
    const outputs = await compiled.run([input]);
    const result = await outputs[0]?.data();
    for (const tensor of [input, ...outputs]) tensor.delete();
    return result;
  }

  // The TFLite file and the ONNX file must be the same net.
  const expected = await readOutputs();
  for (const [name, value] of Object.entries(expected)) {
    checkOutputs(model, { [name]: { ...value, data: await run() } }, expected);
  }
  return timed(run);
}

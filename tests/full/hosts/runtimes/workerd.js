import module from "onnxlet/onnxlet-simd.wasm";
import * as ort from "onnxlet/static";
import { runSilero } from "./silero.mjs";
import model from "./silero.onnx";

export default {
  async test() {
    console.log(JSON.stringify(await runSilero(ort, model, { module })));
  },
};

import { answer } from "./answer.js";
import * as ort from "./node_modules/onnxlet/dist/static.js";
import { runSilero } from "./silero.mjs";

class Silero extends AudioWorkletProcessor {
  constructor({ processorOptions: { module, model } }) {
    super();
    this.port.onmessage = answer(() => runSilero(ort, model, { module }));
  }

  process() {
    return true;
  }
}

registerProcessor("silero", Silero);

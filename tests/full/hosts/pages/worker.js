import { answer } from "./answer.js";
import * as ort from "./node_modules/onnxlet/dist/index.js";
import { runSilero } from "./silero.mjs";

self.onmessage = answer((settings) => runSilero(ort, "/public/silero.onnx", settings));

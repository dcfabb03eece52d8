import { answer } from "./answer.js";
import * as ort from "./node_modules/onnxlet/dist/static.js";
import { runSilero } from "./silero.mjs";

const url = "/node_modules/onnxlet/dist/";
self.onmessage = answer(() => runSilero(ort, "/public/silero.onnx", { url }));

import * as ort from "onnxlet";
import { runSilero } from "./silero.mjs";

self.onmessage = async ({ data }) =>
  postMessage(await runSilero(ort, "/silero.onnx", data).catch(String));

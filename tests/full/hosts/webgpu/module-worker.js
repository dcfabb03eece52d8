import * as ort from "./index.js";
import "./run-model.js";

self.onmessage = async ({ data }) => postMessage(await runModel(ort, data).catch(String));

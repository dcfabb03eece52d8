import * as ort from "onnxlet";
import { runSilero } from "./silero.mjs";

globalThis.run = (settings) => runSilero(ort, "/silero.onnx", settings);

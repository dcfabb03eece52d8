import * as ort from "onnxlet/inline";
import { runSilero } from "./silero.mjs";

globalThis.run = (settings) => runSilero(ort, "/silero.onnx", settings);

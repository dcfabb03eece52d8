import { ort } from "requirer";
import { runSilero } from "./silero.mjs";

globalThis.run = (settings) => runSilero(ort, "/silero.onnx", settings);

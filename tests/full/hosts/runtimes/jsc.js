// For JavaScriptCore's shell, which has `readFile` and `print`, and none of the web's interfaces.
import * as ort from "./node_modules/onnxlet/dist/static.js";
import { runSilero } from "./silero.mjs";
import { failuresOf, parseCases } from "./support/cases.js";

const module = await WebAssembly.compile(
  readFile("node_modules/onnxlet/dist/onnxlet-simd.wasm", "binary"),
);
const silero = await runSilero(ort, readFile("public/silero.onnx", "binary"), { module });
const cases = parseCases(readFile("backend.jsonl"));
const backend = { count: cases.length, failures: await failuresOf(ort, cases) };
print(JSON.stringify({ silero, backend }));

// Writes ort.jsonl: files in the .ort format, with onnxruntime's answers.
import { copyFileSync } from "node:fs";
import { generated } from "../support/generated.js";

const file = generated("ort-models", "tests/reference/ort_models.py", {
  sources: ["tests/support/ort_format.py"],
  environment: "onnxruntime",
});
copyFileSync(file, new URL("ort.jsonl", import.meta.url));

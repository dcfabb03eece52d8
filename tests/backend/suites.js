import { generated } from "../support/generated.js";

/** The path of the pinned onnx's cases, or of "architectures", or of a release such as "1.12.0". */
export function suiteFile(which) {
  const args = which ? [which] : [];
  return generated(["backend", ...args].join("-"), "tests/backend/export.py", { args });
}

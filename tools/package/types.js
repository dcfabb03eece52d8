// Writes the declarations of dist/. They are CommonJS, and the ES modules' re-export them, so that
// both forms have the same types.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, setUp } from "../setup/shell.js";

export function writeTypes() {
  // tsc would leave the declarations of files that have moved, and they would be packed.
  rmSync(join(root, "dist", "types"), { recursive: true, force: true });
  setUp(process.execPath, [join(root, "node_modules", "typescript", "bin", "tsc"), "-p", "js"]);
  writeFileSync(join(root, "dist", "types", "package.json"), '{ "type": "commonjs" }\n');
  writeFileSync(
    join(root, "dist", "index.d.ts"),
    `import * as api from "./types/index.js";
export * from "./types/index.js";
export default api;
`,
  );
  writeFileSync(
    join(root, "dist", "index.d.cts"),
    `import api = require("./types/index.js");
export = api;
`,
  );
}

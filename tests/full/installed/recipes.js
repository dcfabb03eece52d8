import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../../tools/setup/shell.js";
import { tarball } from "./project.js";

/** The two additions to a package.json that docs/migration.md gives, for the last build. */
export function recipes() {
  const page = readFileSync(join(root, "docs/migration.md"), "utf8");
  const [indirect, direct] = Array.from(page.matchAll(/^```json\n(.*?)^```/gms), ([, text]) =>
    JSON.parse(text, (_, value) => (/^file:/.test(value) ? tarball() : value)),
  );
  return { indirect, direct };
}

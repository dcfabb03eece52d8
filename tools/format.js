// Formats every source file in place.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { condaEnvironment } from "./setup/conda.js";
import { installPackages } from "./setup/packages.js";
import { python } from "./setup/python.js";
import { output, root, run } from "./setup/shell.js";

installPackages();
const listed = output("git", ["ls-files", "-co", "--exclude-standard", "*.cpp", "*.h"], {
  cwd: root,
});
const sources = (listed ?? "").split("\n").filter((file) => file && existsSync(join(root, file)));
const clangTools = condaEnvironment("clang-tools", "tools/clang-tools.yml");
run(join(clangTools, "clang-format"), ["-i", ...sources]);
run(python("lint"), ["-m", "ruff", "format", "--quiet"]);
run(python("lint"), ["-m", "ruff", "check", "--fix", "--quiet"]);
run("npx", ["biome", "check", "--write"]);

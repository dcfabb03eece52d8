// Formats every source file in place.
import { checkoutFiles, clangTool } from "./lint/programs.js";
import { installPackages } from "./setup/packages.js";
import { python } from "./setup/python.js";
import { run } from "./setup/shell.js";

installPackages();
run(clangTool("clang-format"), ["-i", ...checkoutFiles("*.cpp", "*.h")]);
run(python("lint"), ["-m", "ruff", "format", "--quiet"]);
run("npx", ["biome", "check", "--write"]);
run(python("lint"), ["-m", "ruff", "check", "--fix", "--quiet"]);

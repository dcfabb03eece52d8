// The sweep files. One whose name starts with "_" is no family, but code that several share.
import { readdirSync } from "node:fs";
import { generated } from "../support/generated.js";

const files = readdirSync(new URL(".", import.meta.url)).filter((file) => file.endsWith(".py"));
const shared = files.filter((file) => file.startsWith("_"));

export const families = files.filter((file) => !shared.includes(file)).map((f) => f.slice(0, -3));

/** The path of the cases that a Python file of generator functions yields. */
export function exportedCases(name, file) {
  const sources = [
    file,
    ...shared.map((each) => `tests/sweeps/${each}`),
    "tests/support/sweep.py",
    "tests/support/sweep_random.py",
  ];
  return generated(name, "tests/support/sweep_export.py", { args: [file], sources });
}

/** The path of a family's cases. */
export function sweepFile(family) {
  return exportedCases(`sweep-${family}`, `tests/sweeps/${family}.py`);
}

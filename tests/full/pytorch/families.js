// The files of programs, and the cases that PyTorch's exporters make of them.
import { readdirSync } from "node:fs";
import { generated } from "../../support/generated.js";

const FOLDER = "tests/full/pytorch";

export const families = readdirSync(new URL("programs", import.meta.url))
  .filter((file) => file.endsWith(".py"))
  .map((file) => file.slice(0, -3));

/** The path of a family's cases, whose expected values are PyTorch's. */
export function exportedFile(family) {
  const file = `${FOLDER}/programs/${family}.py`;
  const sources = [
    file,
    `${FOLDER}/exporters.py`,
    `${FOLDER}/program.py`,
    "tests/support/sweep.py",
    "tests/support/sweep_random.py",
  ];
  const options = { args: [file], sources, environment: "pytorch" };
  return generated(`pytorch-${family}`, `${FOLDER}/export.py`, options);
}

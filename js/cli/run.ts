import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { elementsOf } from "../tensor-io/convert.js";
import { declaredType, FORMATS, formatOf, kindOf, writeOutput } from "../tensor-io/files.js";
import { checkFitsJson, jsonOf } from "../tensor-io/json.js";
import { describe, isTensor, type Value } from "../tensor-io/tensors.js";
import { about, type Command, type Options, UsageError } from "./command.js";
import { givenInputs, openSession, SESSION_HELP, SESSION_OPTIONS } from "./model.js";
import { findOrigins, hasNonFinite, originLines } from "./non-finite.js";
import { status, table } from "./terminal.js";

const SHOWN_ELEMENTS = 6;

/** Output names may be anything, so each gives a plain file name that no other has. */
function fileNames(names: readonly string[]): string[] {
  const taken = new Set<string>();
  return names.map((name) => {
    const stem = name.replace(/^[.-]|[^\p{L}\p{N}_.-]/gu, "_").replace(/(?<=^.{50}).*/u, "");
    let unique = stem;
    for (let count = 2; taken.has(unique.toLowerCase()); count++) unique = `${stem}-${count}`;
    taken.add(unique.toLowerCase());
    return unique;
  });
}

async function preview(value: Value): Promise<string> {
  if (!isTensor(value)) return "";
  const elements = await elementsOf(value);
  const length = Math.min(elements.length, SHOWN_ELEMENTS);
  const shown = Array.from({ length }, (_, index) => {
    const element = elements[index];
    if (typeof element === "string") return JSON.stringify(element);
    return value.type.includes("int") ? element : +Number(element).toPrecision(6);
  });
  return [...shown, ...(elements.length > length ? ["..."] : [])].join(", ");
}

/** Checks the options that name files, and gives a function from an output to its file. */
function destinations(names: readonly string[], options: Options) {
  const files = options.pairs("output", names);
  for (const file of files.values()) formatOf(file);
  const folder = options.text("output-dir");
  const format = options.text("format") ?? "npy";
  if (!FORMATS.some((each) => each === format)) {
    throw new UsageError(`--format takes npy, pb or json, not "${format}"`);
  }
  if (!folder && options.text("format")) throw new UsageError("--format needs --output-dir");
  const stems = fileNames(names);
  return (name: string, value: Value) => {
    const file = `${stems[names.indexOf(name)]}.${isTensor(value) ? format : "json"}`;
    return files.get(name) ?? (folder ? join(folder, file) : undefined);
  };
}

export const run: Command = {
  summary: "run a model on tensors from .npy, .pb or .json files",
  operand: "MODEL",
  help: `  --input NAME=FILE   an input; numbers are converted to its element type
  --output NAME=FILE  write an output, in the format of the file's ending
  --output-dir DIR    write all other outputs to this folder
  --format FORMAT     for --output-dir: npy (the default), pb or json
  --extra-output NAME make this value of the graph an output too
${SESSION_HELP}

NAME= may be left out if the model has just one input, or just one output.`,
  options: {
    input: { type: "string", short: "i", multiple: true },
    output: { type: "string", short: "o", multiple: true },
    "output-dir": { type: "string" },
    format: { type: "string" },
    "extra-output": { type: "string", multiple: true },
    ...SESSION_OPTIONS,
  },

  async run(model, options) {
    const { session, inputs } = await openSession(model, options);
    const fileFor = destinations(session.outputNames, options);
    const feeds = await givenInputs(inputs, options);
    for (const input of inputs) {
      if (feeds.has(input.name) || kindOf(input) === "optional") continue;
      const wanted = `input "${input.name}" (${declaredType(input)})`;
      throw new UsageError(`${wanted} is missing: add --input ${input.name}=FILE`);
    }
    status("Running");
    const given = Object.fromEntries(feeds);
    const results = await session.run(given);
    const origins = (await hasNonFinite(results)) ? await findOrigins(model, session, given) : {};
    const outputs: [string, Value][] = Object.entries(results);

    const rows: string[][] = [];
    for (const [name, value] of outputs) {
      const file = fileFor(name, value);
      rows.push([name, describe(value), file ? `written to ${file}` : await preview(value)]);
      if (!file) continue;
      await about(`output "${name}" to ${file}`, async () => {
        const bytes = await writeOutput(value, formatOf(file), name);
        await mkdir(dirname(file), { recursive: true });
        await writeFile(file, bytes);
      });
    }
    const entry = async ([name, value]: [string, Value]) => {
      const file = fileFor(name, value);
      const { type, dims } = isTensor(value) ? value : { type: undefined, dims: undefined };
      const text = file ? JSON.stringify({ type, dims, file }) : await jsonOf(value);
      return `${JSON.stringify(name)}:${text}`;
    };
    const json = async () => {
      const printed = outputs.filter((output) => !fileFor(...output)).map(([, value]) => value);
      await about("the output, without --output or --output-dir", () => checkFitsJson(printed));
      const found = Object.entries(origins).filter(([, origin]) => origin);
      const rest = found.map(([key, origin]) => `,"${key}":${JSON.stringify(origin)}`).join("");
      return `{"outputs":{${await Promise.all(outputs.map(entry))}}${rest}}`;
    };
    return { lines: [...table(rows), ...originLines(origins)], json };
  },
};

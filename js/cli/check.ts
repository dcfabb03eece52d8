import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { difference, type Tolerance } from "../tensor-io/difference.js";
import { kindOf, type Port } from "../tensor-io/files.js";
import { readPb, tensorName } from "../tensor-io/pb.js";
import type { Value } from "../tensor-io/tensors.js";
import { about, type Command } from "./command.js";
import { openSession, SESSION_HELP, SESSION_OPTIONS } from "./model.js";
import { findOrigins, hasNonFinite, type Origins, originLines } from "./non-finite.js";
import { status, table } from "./terminal.js";

/** The names in a folder that match, with 2 before 10. */
async function entries(folder: string, pattern: RegExp): Promise<string[]> {
  const names = await about(folder, () => readdir(folder));
  const { compare } = new Intl.Collator("en", { numeric: true });
  return names.filter((name) => pattern.test(name)).sort(compare);
}

async function modelIn(folder: string): Promise<string> {
  const models = await entries(folder, /^[^.].*\.onnx$/);
  if (models.includes("model.onnx")) return join(folder, "model.onnx");
  if (models.length === 1) return join(folder, models[0]);
  throw new Error(`${folder} must hold model.onnx, or just one .onnx file`);
}

async function storedTolerance(folder: string): Promise<Partial<Tolerance>> {
  if ((await entries(folder, /^data\.json$/)).length === 0) return {};
  const file = join(folder, "data.json");
  return about(file, async () => {
    const { rtol, atol } = JSON.parse(new TextDecoder().decode(await readFile(file)));
    if ([rtol, atol].every((value) => value === undefined || value >= 0)) return { rtol, atol };
    throw new Error("rtol and atol must be numbers of 0 or more");
  });
}

/** A file belongs to the port whose name its tensor has, or else to the one at its number. */
async function readValues(folder: string, side: string, ports: readonly Port[]) {
  const values = new Map<string, Value>();
  for (const name of await entries(folder, new RegExp(`^${side}_\\d+\\.pb$`))) {
    await about(join(folder, name), async () => {
      const bytes = await readFile(join(folder, name));
      const own = tensorName(bytes);
      const port = ports.find((each) => each.name === own) ?? ports[Number(name.match(/\d+/))];
      if (!port) throw new Error(`the model has only ${ports.length} ${side}s`);
      values.set(port.name, await readPb(bytes, kindOf(port)));
    });
  }
  return values;
}

export const check: Command = {
  summary: "run a folder of ONNX test data, and report each output's largest error",
  operand: "DIR",
  help: `  --rtol R            relative tolerance; by default that of DIR/data.json, or 1e-3
  --atol A            absolute tolerance; by default that of DIR/data.json, or 1e-7
${SESSION_HELP}

DIR holds model.onnx, and folders test_data_set_N with input_N.pb and output_N.pb.`,
  options: { rtol: { type: "string" }, atol: { type: "string" }, ...SESSION_OPTIONS },

  async run(folder, options) {
    const stored = await storedTolerance(folder);
    const tolerance = {
      rtol: options.number("rtol") ?? stored.rtol ?? 1e-3,
      atol: options.number("atol") ?? stored.atol ?? 1e-7,
    };
    const model = await modelIn(folder);
    const dataSets = await entries(folder, /^test_data_set_\d+$/);
    if (dataSets.length === 0) throw new Error(`${folder} has no folder test_data_set_0`);
    const { session, device, inputs, outputs } = await openSession(model, options);

    const results = [];
    let origins: Origins | undefined;
    for (const dataSet of dataSets) {
      status(`Checking ${dataSet}`);
      const path = join(folder, dataSet);
      const feeds = Object.fromEntries(await readValues(path, "input", inputs));
      const expected = await readValues(path, "output", outputs);
      if (expected.size === 0) throw new Error(`${path} has no output_0.pb to check against`);
      const actual = await about(path, () => session.run(feeds));
      for (const [output, value] of expected) {
        const found = await difference(actual[output], value, tolerance);
        results.push({ dataSet, output, passed: !found.fault, ...found });
        if (found.fault && (await hasNonFinite({ output: actual[output] }))) {
          origins ??= await findOrigins(model, session, feeds);
        }
      }
    }
    const failed = results.filter(({ passed }) => !passed).length;
    const report = {
      passed: failed === 0,
      provider: device.provider,
      ...tolerance,
      results,
      ...origins,
    };
    return {
      json: () => JSON.stringify(report),
      lines: [
        ...table([
          ["Data set", "Output", "Largest error", "Result"],
          ...results.map(({ dataSet, output, largestError, fault }) => [
            dataSet,
            output,
            String(+largestError.toPrecision(3)),
            fault ? `FAILED: ${fault}` : "passed",
          ]),
        ]),
        ...originLines(origins ?? {}),
      ],
      failure:
        failed > 0 ? `${failed} of ${results.length} outputs are not as expected` : undefined,
    };
  },
};

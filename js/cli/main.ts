#!/usr/bin/env node
// The `onnxlet` command.
import { parseArgs } from "node:util";
import { env } from "onnxlet";
import { bench } from "./bench.js";
import { check } from "./check.js";
import { type Command, Options, UsageError } from "./command.js";
import { inspect } from "./inspect.js";
import { run } from "./run.js";
import { printable, status, table } from "./terminal.js";

const COMMANDS = new Map<string, Command>(Object.entries({ inspect, run, bench, check }));
const SHARED = { json: { type: "boolean" }, help: { type: "boolean", short: "h" } } as const;

function overview(): string {
  const rows = [...COMMANDS].map(([name, { operand, summary }]) => [`${name} ${operand}`, summary]);
  return `Usage: onnxlet COMMAND [OPTIONS]

${table(rows, "  ").join("\n")}

MODEL is a path or a URL. Each command has --help and --json.`;
}

function helpOf(name: string, { operand, summary, help }: Command): string {
  return `Usage: onnxlet ${name} ${operand} [OPTIONS]

${summary[0].toUpperCase()}${summary.slice(1)}.

  --json              print the result as JSON
${help}`.trimEnd();
}

function parse(name: string, command: Command, args: string[]) {
  try {
    return parseArgs({ args, options: { ...SHARED, ...command.options }, allowPositionals: true });
  } catch (error) {
    const [cause] = (error as Error).message.split(/\.\s/);
    throw new UsageError(`${cause}; see onnxlet ${name} --help`);
  }
}

async function main([name, ...args]: string[]): Promise<void> {
  if (["--help", "-h", "help"].includes(name)) return console.log(overview());
  if (name === "--version") return console.log(env.versions.onnxlet);
  const command = COMMANDS.get(name);
  if (!command) {
    const cause = name === undefined ? "a command is needed" : `there is no command "${name}"`;
    throw new UsageError(`${cause}: use inspect, run, bench or check, or see onnxlet --help`);
  }
  const { values, positionals } = parse(name, command, args);
  if (values.help) return console.log(helpOf(name, command));
  if (positionals.length !== 1) {
    throw new UsageError(`${name} takes one ${command.operand}; see onnxlet ${name} --help`);
  }
  const { lines, json, failure } = await command.run(positionals[0], new Options(values));
  const text = values.json ? printable(await json()) : lines.join("\n");
  status();
  console.log(text);
  if (failure) throw new Error(failure);
}

try {
  await main(process.argv.slice(2));
} catch (error) {
  status();
  console.error(`onnxlet: ${printable((error as Error).message)}`);
  process.exitCode = error instanceof UsageError ? 2 : 1;
}

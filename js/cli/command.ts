// What a command is, and how its options are read.
import type { ParseArgsConfig } from "node:util";

/** A mistake on the command line. */
export class UsageError extends Error {}

export class Options {
  constructor(private readonly values: Record<string, unknown>) {}

  flag(name: string): boolean {
    return this.values[name] === true;
  }

  text(name: string): string | undefined {
    return this.values[name] as string | undefined;
  }

  list(name: string): string[] {
    return (this.values[name] ?? []) as string[];
  }

  number(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (text.trim() !== "" && Number.isFinite(+text) && +text >= 0) return +text;
    throw new UsageError(`--${name} takes a number of 0 or more, not "${text}"`);
  }

  count(name: string): number | undefined {
    const count = this.number(name);
    if (count === undefined || (Number.isInteger(count) && count > 0)) return count;
    throw new UsageError(`--${name} takes a whole number of 1 or more, not ${count}`);
  }

  /** A repeated option of the form NAME=VALUE, by name. If there is one name, it may be left out. */
  pairs(option: string, names: readonly string[]): Map<string, string> {
    const pairs = new Map<string, string>();
    // Names may have "=" in them, so the longest that fits counts.
    const longestFirst = names.toSorted((a, b) => b.length - a.length);
    for (const pair of this.list(option)) {
      const named = longestFirst.find((name) => pair.startsWith(`${name}=`));
      const name = named ?? (names.length === 1 && !pair.includes("=") ? names[0] : undefined);
      if (name === undefined) {
        const known = names.map((each) => JSON.stringify(each)).join(", ") || "none";
        throw new UsageError(
          `--${option} ${pair} must start with a name and "="; the model has ${known}`,
        );
      }
      if (pairs.has(name)) throw new UsageError(`--${option} is given twice for "${name}"`);
      pairs.set(name, named === undefined ? pair : pair.slice(name.length + 1));
    }
    return pairs;
  }
}

export interface Report {
  /** For people. They are printed as they are. */
  lines: string[];
  /** For --json: JSON text. */
  json: () => string | Promise<string>;
  /** Makes the command fail after the report is printed. */
  failure?: string;
}

export interface Command {
  summary: string;
  /** What its one argument is. */
  operand: string;
  help: string;
  options: NonNullable<ParseArgsConfig["options"]>;
  run(operand: string, options: Options): Promise<Report>;
}

/** Puts `subject` before the message of what `action` throws. */
export async function about<T>(subject: string, action: () => Promise<T> | T): Promise<T> {
  try {
    return await action();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const plain = {
      ENOENT: "it does not exist",
      EISDIR: "it is a folder",
      ENOTDIR: "a file is where a folder belongs",
    }[code ?? ""];
    throw new Error(`${subject}: ${plain ?? message}`);
  }
}

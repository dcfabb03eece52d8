import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Keeps the programs from calling home. */
export const env = {
  ...process.env,
  DENO_NO_UPDATE_CHECK: "1",
  DO_NOT_TRACK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
};

/** What a program prints. It fails unless the program ends well, and by itself. */
export function command(cwd, program, ...args) {
  return promisify(execFile)(program, args, {
    cwd,
    env,
    timeout: 900_000,
    maxBuffer: 2 ** 26,
  }).catch(({ message, stdout }) => Promise.reject(new Error(`${message}\n${stdout}`)));
}

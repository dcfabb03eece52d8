// The core of the public API on the sanitized native build, so that the same cases run on it.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { root } from "../../tools/setup/shell.js";
import { bytes, number, Reader, values } from "./message.js";

export class OnnxletError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export class Tensor {
  constructor(type, data, dims) {
    Object.assign(this, { type, data, dims });
  }
}

function startHost() {
  const child = spawn(join(root, "build/sanitized/native-host"), {
    stdio: ["pipe", "pipe", "inherit"],
    env: { ...process.env, ASAN_OPTIONS: "allocator_may_return_null=1" },
  });
  child.unref();
  return { stdin: child.stdin, stdout: child.stdout, chunks: child.stdout.iterator() };
}

let host;

/** One message, without the length that comes before it. */
async function receive() {
  let message = Buffer.alloc(0);
  while (message.length < 8 || message.length < 8 + new Reader(message).number()) {
    const { value } = await host.chunks.next();
    if (!value) {
      host = undefined;
      throw new OnnxletError("CRASH", "the native build ended; its report is above");
    }
    message = Buffer.concat([message, value]);
  }
  return message.subarray(8);
}

async function exchange(request) {
  host ??= startHost();
  host.stdout.ref();
  host.stdin.write(bytes(request));
  const reply = new Reader(await receive());
  host.stdout.unref();
  const code = reply.text();
  if (code) throw new OnnxletError(code, reply.text());
  return reply;
}

let lastExchange = Promise.resolve();
let sessionCount = 0;

function call(command, id, ...parts) {
  const request = Buffer.concat([bytes(command), number(id), ...parts]);
  const reply = lastExchange.then(() => exchange(request));
  lastExchange = reply.catch(() => {});
  return reply;
}

export const InferenceSession = {
  async create(model, { graphOptimizationLevel } = {}) {
    const id = sessionCount++;
    const source = [bytes(model), number(graphOptimizationLevel !== "disabled")];
    const reply = await call("create", id, ...source);
    const [inputNames, outputNames] = [reply.list(reply.text), reply.list(reply.text)];
    const encoded = (feeds) => values(inputNames.map((name) => feeds[name]));
    return {
      async run(feeds) {
        const outputs = await call("run", id, encoded(feeds));
        return Object.fromEntries(outputs.list((_, i) => [outputNames[i], outputs.value()]));
      },
      /** See exhaust.h. */
      exhaust: async (feeds) =>
        (await call("exhaust", id, ...source, bytes(encoded(feeds)))).number(),
      release: () => call("release", id),
    };
  },
};

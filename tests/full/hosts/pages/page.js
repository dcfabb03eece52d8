// The ways in which a page can run onnxlet. `dist` is the address of the package's files.
import { runSilero } from "./silero.mjs";
import { failuresOf, parseCases } from "./support/cases.js";

const MODEL = "/public/silero.onnx";

/** Sends a message, and gives the answer of answer.js. */
function ask(target, message) {
  const { port1, port2 } = new MessageChannel();
  target.postMessage(message, [port2]);
  return new Promise((resolve, reject) => {
    target.onerror = (event) => reject(new Error(event.message));
    port1.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data));
  });
}

const ways = {
  module: async (dist, settings) => runSilero(await import(`${dist}/index.js`), MODEL, settings),

  async tag(dist, settings) {
    const script = Object.assign(document.createElement("script"), {
      src: `${dist}/onnxlet.min.js`,
    });
    await new Promise((onload, onerror) =>
      document.head.append(Object.assign(script, { onload, onerror })),
    );
    return runSilero(globalThis.ort, MODEL, settings);
  },

  worker: (_, settings) => ask(new Worker("worker.js", { type: "module" }), settings),

  classicWorker: (_, settings) => ask(new Worker("classic-worker.js"), settings),

  async serviceWorker() {
    await navigator.serviceWorker.register("service-worker.js", { type: "module" });
    return ask((await navigator.serviceWorker.ready).active);
  },

  async worklet(dist) {
    const context = new OfflineAudioContext(1, 128, 16000);
    await context.audioWorklet.addModule("worklet.js");
    const processorOptions = {
      module: await WebAssembly.compileStreaming(fetch(`${dist}/onnxlet-simd.wasm`)),
      model: await (await fetch(MODEL)).arrayBuffer(),
    };
    return ask(new AudioWorkletNode(context, "silero", { processorOptions }).port);
  },

  async backend(dist, settings) {
    const ort = await import(`${dist}/index.js`);
    Object.assign(ort.env.wasm, settings);
    const cases = parseCases(await (await fetch("backend.jsonl")).text());
    return { count: cases.length, failures: await failuresOf(ort, cases) };
  },
};

globalThis.run = ({ way, dist, settings }) => ways[way](dist, settings);

// Firefox has no driver to call `run`: the argument comes in the address.
if (location.hash) {
  const outcome = await run(JSON.parse(decodeURIComponent(location.hash.slice(1)))).then(
    (result) => ({ result }),
    (error) => ({ error: `${error}\n${error.stack}` }),
  );
  dump(`\noutcome ${JSON.stringify(outcome)}\n`);
}

// Embeds two sentences with one version of transformers.js, in Node or in a page.
const VERSIONS = {
  2: () => import("transformers-2"),
  3: () => import("transformers-3"),
  4: () => import("transformers-4"),
};
const SENTENCES = ["What a lovely morning for a walk.", "The soup was cold."];

/** The runtime's. A model that is not freed keeps it in use, and the next makes it grow. */
let memory;
WebAssembly.Memory = class extends WebAssembly.Memory {
  constructor(descriptor) {
    super(descriptor);
    memory = this;
  }
};

/** With these kept, the garbage collector cannot do what `dispose` has left undone. */
const sessions = [];

/** Loads, runs and disposes the model. Gives the embeddings, and the size of the memory. */
async function embedOnce({ pipeline }) {
  const options = { quantized: false, dtype: "fp32" };
  const extract = await pipeline("feature-extraction", "Xenova/all-MiniLM-L6-v2", options);
  const embeddings = (await extract(SENTENCES, { pooling: "mean", normalize: true })).tolist();
  sessions.push(extract.model.session ?? extract.model.sessions.model);
  await extract.dispose();
  return { embeddings, bytes: memory?.buffer.byteLength };
}

/** `settings` are for the library's `env`. */
export async function embedTwice(version, settings) {
  const library = await VERSIONS[version]();
  Object.assign(library.env, settings);
  const rounds = [await embedOnce(library), await embedOnce(library)];
  const isOnnxlet = "onnxlet" in (library.env.backends.onnx.versions ?? {});
  const refusal = isOnnxlet && (await sessions[0].run({}).catch(({ code }) => code));
  return { rounds, isOnnxlet, refusal };
}

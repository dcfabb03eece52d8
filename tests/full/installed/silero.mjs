// Copied into the projects. It needs nothing but the language, so it runs in every host.
import cases from "./silero-inputs.mjs";

const mapValues = (object, convert) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, convert(value)]));

/** The outputs of each case, fit for JSON. `settings` are those of `env.wasm`, and the providers. */
export async function runSilero({ env, InferenceSession, Tensor }, model, settings) {
  const { executionProviders, ...flags } = settings ?? {};
  Object.assign(env.wasm, flags);
  const session = await InferenceSession.create(model, { executionProviders });
  const results = [];
  for (const inputs of cases) {
    const feeds = mapValues(inputs, ({ type, data, dims }) => new Tensor(type, data, dims));
    const outputs = await session.run(feeds);
    results.push(mapValues(outputs, ({ type, data, dims }) => ({ type, data: [...data], dims })));
  }
  await session.release();
  return results;
}

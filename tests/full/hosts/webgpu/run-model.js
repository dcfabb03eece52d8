// Runs a model on WebGPU in any host. It has no import or export, so that it is a script and a module.
globalThis.runModel = async ({ env, InferenceSession, Tensor }, { model, cases, settings }) => {
  const mapValues = (object, convert) =>
    Object.fromEntries(Object.entries(object).map(([name, value]) => [name, convert(value)]));
  Object.assign(env.wasm, settings);
  const session = await InferenceSession.create(model, { executionProviders: ["webgpu"] });
  const results = [];
  let onGpu = 0;
  for (const inputs of cases) {
    const feeds = mapValues(inputs, ({ type, data, dims }) => new Tensor(type, data, dims));
    const { outputs, nodes } = await session.profile(feeds);
    onGpu = nodes.filter(({ device, kernel }) => device === "webgpu" && kernel).length;
    results.push(mapValues(outputs, ({ type, data, dims }) => ({ type, data: [...data], dims })));
  }
  await session.release();
  return { results, onGpu, hasDevice: env.webgpu.device !== undefined };
};

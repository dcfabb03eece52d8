import type { Backend } from "../backend.js";
import { readModel, readPorts } from "../descriptions.js";
import { Handle } from "../handle.js";
import { host } from "../host.js";
import { LocalBackend } from "../local-backend.js";
import { currentRuntime } from "../runtime.js";
import type { ModelInfo, ModelSource, SessionOptions } from "../session-types.js";

async function bytesOf(model: ModelSource): Promise<ArrayBufferView> {
  const bytes = typeof model === "string" ? await host.files?.read(model) : model;
  return ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes as ArrayBuffer);
}

export async function load(model: ModelSource, options: SessionOptions): Promise<Backend> {
  const [runtime, bytes] = await Promise.all([currentRuntime(), bytesOf(model)]);
  const wire = runtime.wire.begin();
  wire.putNumber(options.graphOptimizationLevel !== "disabled");
  wire.putNumber(Boolean(options.int8Activations)).putNumber(0).putBytes(bytes).call("startLoad");
  wire.number();
  const loader = wire.number();
  try {
    if (!wire.begin().putNumber(loader).call("advanceLoad").flag()) {
      throw new Error("external data cannot be read yet");
    }
    const [inputs, outputs] = [readPorts(wire), readPorts(wire)];
    return new LocalBackend(inputs, outputs, new Handle(runtime, "dropSession", wire.number()));
  } finally {
    wire.drop("dropLoader", loader);
  }
}

export async function inspect(model: ModelSource): Promise<ModelInfo> {
  const [{ wire }, bytes] = await Promise.all([currentRuntime(), bytesOf(model)]);
  return readModel(wire.begin().putBytes(bytes).call("inspect"));
}

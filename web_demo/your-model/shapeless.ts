// Tells a value of unknown shape from a scalar. `inspect` gives both the shape [].
import type { ModelInfo } from "onnxlet";
import { decode } from "../../js/tensor-io/messages.ts";

// The numbers of fields in onnx.proto.
const [GRAPH, INPUT, OUTPUT, NAME] = [7, 11, 12, 1];
/** A ValueInfoProto's type, its tensor_type, and that one's shape. */
const TO_SHAPE = [2, 1, 2];

const fieldsOf = (messages: Uint8Array[], number: number) =>
  messages.flatMap((message) => decode(message)(number) as Uint8Array[]);

/** The names of the inputs and outputs that are tensors, and for which no shape is declared. */
export async function shapelessPorts(file: Blob, info: ModelInfo): Promise<string[]> {
  const doubtful = [...info.inputs, ...info.outputs].flatMap((port) =>
    port.isTensor && port.shape.length === 0 ? [port.name] : [],
  );
  const isOrtFormat = (await file.slice(4, 8).text()) === "ORTM";
  if (doubtful.length === 0 || isOrtFormat) return [];
  const graph = fieldsOf([new Uint8Array(await file.arrayBuffer())], GRAPH);
  return [...fieldsOf(graph, INPUT), ...fieldsOf(graph, OUTPUT)]
    .filter((port) => TO_SHAPE.reduce(fieldsOf, [port]).length === 0)
    .map((port) => new TextDecoder().decode(fieldsOf([port], NAME)[0]))
    .filter((name) => doubtful.includes(name));
}

// Models of one node, by which the runtime itself reads a TensorProto or converts a tensor.
import { InferenceSession, type Tensor } from "onnxlet";
import { encode, type Field } from "./messages.js";
import { infoOf, type PlainTensor } from "./tensors.js";

// Field numbers of onnx.proto.
const MODEL = { irVersion: 1, graph: 7, opset: 8 };
const OPSET = { version: 2 };
const GRAPH = { node: 1, initializer: 5, input: 11, output: 12 };
const NODE = { input: 1, output: 2, type: 4, attribute: 5 };
const ATTRIBUTE = { name: 1, int: 3, type: 20 };
const NAME = { ofTensor: 8, ofValue: 1 };
const INT_ATTRIBUTE = 2;

/** `source` is the field of the graph that gives the node's input, "tensor". */
async function runNode(node: Field[], source: Field, tensor?: PlainTensor): Promise<PlainTensor> {
  const graph = encode(
    source,
    [GRAPH.node, encode([NODE.input, "tensor"], [NODE.output, "result"], ...node)],
    [GRAPH.output, encode([NAME.ofValue, "result"])],
  );
  const opset = encode([OPSET.version, 28]);
  const model = encode([MODEL.irVersion, 13], [MODEL.graph, graph], [MODEL.opset, opset]);
  const session = await InferenceSession.create(model);
  try {
    return (await session.run(tensor ? { tensor } : {})).result;
  } finally {
    await session.release();
  }
}

export function parseTensor(proto: Uint8Array): Promise<PlainTensor> {
  // Of a field that is there twice, the last counts.
  const name = encode([NAME.ofTensor, "tensor"]);
  const renamed = new Uint8Array(proto.length + name.length);
  renamed.set(proto);
  renamed.set(name, proto.length);
  return runNode([[NODE.type, "Identity"]], [GRAPH.initializer, renamed]);
}

export function cast(tensor: PlainTensor, type: Tensor.Type): Promise<PlainTensor> {
  const to = encode(
    [ATTRIBUTE.name, "to"],
    [ATTRIBUTE.type, INT_ATTRIBUTE],
    [ATTRIBUTE.int, infoOf(type).code],
  );
  const node: Field[] = [
    [NODE.type, "Cast"],
    [NODE.attribute, to],
  ];
  return runNode(node, [GRAPH.input, encode([NAME.ofValue, "tensor"])], tensor);
}

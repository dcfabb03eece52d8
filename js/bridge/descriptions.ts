// What the runtime tells about models and runs. wasm/descriptions.h is the other end.

import type { ModelInfo, NodeProfile, PortInfo, ValueMetadata } from "../api/session-types.js";
import { type TypeName, typeByCode } from "../core/element-types.js";
import { TYPE_KINDS } from "./constants.js";
import type { Wire } from "./wire.js";

/** The type that a model declares for a value. */
export interface ValueType {
  kind: (typeof TYPE_KINDS)[number];
  /** Of a tensor, or of a map's keys. */
  element?: TypeName;
  shape?: (number | string)[];
  /** The names of its dimensions, also of those that were given a size. */
  symbols: string[];
  inner?: ValueType;
}

export interface Port {
  name: string;
  type: ValueType;
}

function readType(wire: Wire): ValueType {
  const kind = TYPE_KINDS[wire.number()];
  const element = typeByCode(wire.number())?.name;
  const readDimension = () => ({ size: wire.number(), symbol: wire.text() });
  const dimensions = wire.flag() ? wire.list(readDimension) : undefined;
  return {
    kind,
    element,
    shape: dimensions?.map(({ size, symbol }) => (size >= 0 ? size : symbol)),
    symbols: dimensions?.map(({ symbol }) => symbol).filter(Boolean) ?? [],
    inner: wire.flag() ? readType(wire) : undefined,
  };
}

export function readPorts(wire: Wire): Port[] {
  return wire.list(() => ({ name: wire.text(), type: readType(wire) }));
}

export function metadataOf({ name, type: { kind, element, shape = [] } }: Port): ValueMetadata {
  if (kind !== "tensor" || !element) return { name, isTensor: false };
  return { name, isTensor: true, type: element, shape: [...shape] };
}

function typeText({ kind, element, inner }: ValueType): string {
  if (!inner) return element ?? "unknown";
  return `${kind}<${kind === "map" ? `${element},` : ""}${typeText(inner)}>`;
}

function infoOf(port: Port): PortInfo {
  const metadata = metadataOf(port);
  if (!metadata.isTensor) return { ...metadata, declared: typeText(port.type) };
  return port.type.shape ? metadata : { ...metadata, shapeIsUnknown: true };
}

export function readModel(wire: Wire): ModelInfo {
  const model = {
    irVersion: wire.number(),
    producer: wire.text(),
    opsets: Object.fromEntries(wire.list(() => [wire.text() || "ai.onnx", wire.number()])),
    metadata: Object.fromEntries(wire.list(() => [wire.text(), wire.text()])),
    weightBytes: wire.number(),
    externalData: [...new Set(wire.list(() => wire.text()))],
    inputs: readPorts(wire).map(infoOf),
    outputs: readPorts(wire).map(infoOf),
    operators: wire.list(() => ({
      op: wire.text(),
      opset: wire.number(),
      count: wire.number(),
      supported: wire.flag(),
    })),
  };
  const unsupported = model.operators.filter(({ supported }) => !supported).map(({ op }) => op);
  return { ...model, unsupported: [...new Set(unsupported)] };
}

export function readProfile(wire: Wire): NodeProfile[] {
  const shapes = () => wire.list(() => (wire.flag() ? wire.shape() : null));
  return wire.list<NodeProfile>(() => ({
    name: wire.text(),
    op: wire.text(),
    modelOp: wire.text(),
    kernel: wire.text(),
    start: wire.number(),
    duration: wire.number(),
    inputShapes: shapes(),
    outputShapes: shapes(),
    device: wire.flag() ? "webgpu" : "wasm",
    reason: wire.text(),
    min: wire.number(),
    max: wire.number(),
    nans: wire.number(),
    infinities: wire.number(),
  }));
}

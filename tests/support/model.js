// Builds ONNX models in a few lines; tests/README.md has an example.
import { readFileSync } from "node:fs";
import protobuf from "protobufjs";
import { elementTypes } from "./element-types.js";
import { generated } from "./generated.js";

const schema = JSON.parse(readFileSync(generated("schema", "tests/support/schema.py"), "utf8"));
const { root } = protobuf.parse(schema.proto);
export const ModelProto = root.lookupType("onnx.ModelProto");

// Tests of the limit on nesting need deeper messages than protobufjs allows.
protobuf.util.recursionLimit = 2000;

const DEFAULT_OPSET = 23;
const utf8 = (text) => new TextEncoder().encode(text);
const entries = (object, convert) => Object.entries(object).map((entry) => convert(...entry));

/** A TensorProto. Anything but a tensor is taken as its fields, for typed or faulty data. */
export function tensorProto(name, value) {
  if (!value.type) return { name, ...value };
  const { type, dims, data } = value;
  const head = { name, dims, dataType: elementTypes[type].id };
  if (type === "string") return { ...head, stringData: data.map(utf8) };
  return { ...head, rawData: new Uint8Array(data.buffer, data.byteOffset, data.byteLength) };
}

/** An initializer like `tensor` whose data is elsewhere: `{ location, offset, length }`. */
export function external({ type, dims }, place) {
  const externalData = entries(place, (key, value) => ({ key, value: String(value) }));
  return { dims, dataType: elementTypes[type].id, dataLocation: "EXTERNAL", externalData };
}

function dimension(text) {
  if (text === "?") return {};
  return /^-?\d+$/.test(text) ? { dimValue: text } : { dimParam: text };
}

/** From "float32", "int64[]", "bool[batch,3,?]", "sequence<T>", "optional<T>" or "map<K,T>". */
function typeProto(text) {
  const [, container, inner] = text.match(/^(\w+)<(.*)>$/) ?? [];
  if (container === "map") {
    const [, key, value] = inner.match(/^(\w+), *(.*)$/);
    return { mapType: { keyType: elementTypes[key].id, valueType: typeProto(value) } };
  }
  if (container) return { [`${container}Type`]: { elemType: typeProto(inner) } };
  const [, type, dims] = text.match(/^(\w+)(?:\[(.*)\])?$/);
  const shape = dims === undefined ? undefined : { dim: dims.match(/[^, ]+/g)?.map(dimension) };
  return { tensorType: { elemType: elementTypes[type].id, shape } };
}

function typeOf(value) {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return `sequence<${value[0]?.type ?? "float32"}>`;
  return `${value.type}[${value.dims}]`;
}

/** From a list of names, or from names with a type or an example value each. */
function valueInfos(values) {
  if (Array.isArray(values)) return values.map((name) => ({ name }));
  return entries(values, (name, value) => ({ name, type: typeProto(typeOf(value)) }));
}

const attributeFields = {
  FLOAT: ["f", "floats", Number],
  INT: ["i", "ints", String],
  STRING: ["s", "strings", utf8],
  TENSOR: ["t", "tensors", (value) => tensorProto("", value)],
  GRAPH: ["g", "graphs", (value) => value],
  TYPE_PROTO: ["tp", "typeProtos", typeProto],
};

function attributeKind(items, declared = "") {
  const [first] = items;
  if (typeof first === "string") return declared.startsWith("TYPE") ? "TYPE_PROTO" : "STRING";
  if (typeof first === "object") return first.node ? "GRAPH" : "TENSOR";
  if (first === undefined) return declared.replace(/S$/, "") || "INT";
  const isWhole = (item) => typeof item === "bigint" || Number.isInteger(item);
  return declared.startsWith("FLOAT") || !items.every(isWhole) ? "FLOAT" : "INT";
}

/** An upper-case `type` marks the fields of an AttributeProto: `{ type: "FLOAT", f: 1 }`. */
function attributeProto(name, value, declared) {
  if (/^[A-Z]/.test(value.type ?? "")) return { name, ...value };
  const kind = attributeKind([value].flat(), declared);
  const [one, many, convert] = attributeFields[kind];
  if (!Array.isArray(value)) return { name, type: kind, [one]: convert(value) };
  return { name, type: `${kind}S`, [many]: value.map(convert) };
}

function splitDomain(type) {
  const dot = type.lastIndexOf(".");
  return { domain: type.slice(0, Math.max(dot, 0)), name: type.slice(dot + 1) };
}

/** `type` may have a domain: "ai.onnx.ml.Scaler". Names are a list, or a string with commas. */
export function node(type, inputs, outputs, attrs = {}, fields = {}) {
  const { domain, name: opType } = splitDomain(type);
  const names = (list) => (Array.isArray(list) ? list : list.split(/, */));
  const attribute = Object.entries(attrs)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => attributeProto(name, value, schema.attributes[type]?.[name]));
  return { opType, domain, input: names(inputs), output: names(outputs), attribute, ...fields };
}

/** A graph, as the value of an attribute. Further fields go into the GraphProto as they are. */
export function graph({ nodes = [], inputs = [], outputs, initializers = {}, ...fields }) {
  return {
    name: "graph",
    node: nodes,
    input: valueInfos(inputs),
    output: valueInfos(outputs),
    initializer: entries(initializers, tensorProto),
    ...fields,
  };
}

function domainsOf(nodes) {
  const subgraphs = ({ attribute }) => attribute.flatMap(({ g, graphs }) => g ?? graphs ?? []);
  return nodes.flatMap((each) => [
    each.domain,
    ...subgraphs(each).flatMap((g) => domainsOf(g.node)),
  ]);
}

/** `opset` is the default domain's version, or versions by domain. Others in use get version 1. */
function opsetImports(opset, nodes) {
  const used = Object.fromEntries(domainsOf(nodes).map((domain) => [domain, 1]));
  const given = typeof opset === "number" ? { "": opset } : opset;
  return entries({ ...used, "": DEFAULT_OPSET, ...given }, (domain, version) => ({
    domain,
    version,
  }));
}

/** A model-local function. `attrs` has each attribute's default, or null for none. */
export function localFunction(type, { inputs, outputs, nodes, attrs = {}, opset = {}, ...fields }) {
  const names = Object.keys(attrs);
  return {
    ...splitDomain(type),
    input: inputs,
    output: outputs,
    node: nodes,
    attribute: names.filter((name) => attrs[name] === null),
    attributeProto: names
      .filter((name) => attrs[name] !== null)
      .map((name) => attributeProto(name, attrs[name])),
    opsetImport: opsetImports(opset, nodes),
    ...fields,
  };
}

/** The bytes of a model. It takes what `graph` takes, and these. */
export function model({ opset = {}, irVersion = 10, functions = [], metadata = {}, ...parts }) {
  const main = graph(parts);
  const message = ModelProto.fromObject({
    irVersion,
    opsetImport: opsetImports(opset, main.node),
    graph: main,
    functions,
    metadataProps: entries(metadata, (key, value) => ({ key, value })),
  });
  return new Uint8Array(ModelProto.encode(message).finish());
}

// Random damage, on the build that is shipped. libFuzzer cannot reach the scripts that skim a file.
import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeValue } from "../support/cases.js";
import { readCases } from "../support/generated.js";
import {
  external,
  f32,
  filled,
  graph,
  i64,
  localFunction,
  model,
  node,
  runOnce,
  seeded,
  tensor,
  tensorProto,
} from "../support/index.js";
import { library } from "../support/library.js";

const ROUNDS = Number(process.env.ONNXLET_ROUNDS ?? 1000);
const FILLER = 0xbb;

/** Large enough to be skimmed, and all of one byte, so that damage can be aimed at the rest. */
function large() {
  const weight = filled("float32", [2, 520], () => 0);
  new Uint8Array(weight.data.buffer).fill(FILLER);
  return weight;
}

const branch = (op) =>
  graph({ initializers: { inner: large() }, nodes: [node(op, "b, inner", "z")], outputs: ["z"] });
const body = [node("Constant", [], "k", { value: large() }), node("Add", "p, k", "q")];
const feeds = { x: f32([[1, 2]]), c: tensor("bool", true) };
const options = { externalData: [{ path: "w.bin", data: new Uint8Array(4160) }] };
const sound = model({
  inputs: feeds,
  initializers: { w: large(), e: external(large(), { location: "w.bin", offset: 0 }) },
  sparseInitializer: [
    { values: tensorProto("s", f32([1])), indices: tensorProto("", i64([3])), dims: [520] },
  ],
  functions: [localFunction("my.F", { inputs: ["p"], outputs: ["q"], nodes: body })],
  nodes: [
    node("MatMul", "x, w", "a"),
    node("my.F", "a", "b"),
    node("If", "c", "d", { then_branch: branch("Mul"), else_branch: branch("Sub") }),
    node("Sum", "d, e, s", "y"),
  ],
  outputs: ["y"],
});

const withPlaces = (file) => ({
  ...file,
  places: [...file.sound.keys()].filter((at) => file.sound[at] !== FILLER),
});

function storedFile({ model, dataSets: [{ inputs }] }) {
  const feeds = Object.entries(inputs).map(([name, value]) => [name, decodeValue(value)]);
  return { sound: Buffer.from(model, "base64"), feeds: Object.fromEntries(feeds) };
}

const FILES = {
  ".onnx": [withPlaces({ sound, feeds })],
  ".ort": readCases(new URL("../reference/ort.jsonl", import.meta.url))
    .map(storedFile)
    .map(withPlaces),
};

function damaged({ sound, places }, random) {
  const at = random.pick(places);
  const spliced = (dropped, ...added) =>
    Buffer.concat([sound.subarray(0, at), Buffer.from(added), sound.subarray(at + dropped)]);
  return random.pick([
    () => spliced(1, sound[at] ^ (1 << random.int(0, 7))),
    () => spliced(1, random.int(0, 255)),
    () => spliced(1, sound[at] + random.pick([-1, 1])),
    () => spliced(random.int(1, 8), ...Array(random.int(0, 10)).fill(255)),
    () => sound.subarray(0, at),
  ])();
}

/** Gives the set of outcomes: the errors' codes, and "ran". */
async function tryDamagedFiles(files) {
  const random = seeded(1);
  const outcomes = new Set();
  for (let round = 0; round < ROUNDS; round++) {
    const file = files[round % files.length];
    const [bytes, { feeds }] = [damaged(file, random), file];
    for (const attempt of [() => library.inspect(bytes), () => runOnce(bytes, feeds, options)]) {
      const [{ reason }] = await Promise.allSettled([attempt()]);
      assert.ok(
        !reason || reason instanceof library.OnnxletError,
        `round ${round}: ${reason?.stack}`,
      );
      outcomes.add(reason?.code ?? "ran");
    }
  }
  return outcomes;
}

for (const [format, files] of Object.entries(FILES)) {
  test(`a damaged ${format} file runs or is refused with a code, and leaves nothing behind`, async () => {
    const { bytesInUse } = library.env[Symbol.for("onnxlet.internals")];
    const bystander = await library.InferenceSession.create(sound, options);
    const answer = await bystander.run(feeds);
    const outcomes = await tryDamagedFiles(files);
    for (const each of ["ran", "INVALID_MODEL", "UNSUPPORTED"]) assert.ok(outcomes.has(each), each);
    // The buffer for replies has grown by now.
    const before = await bytesInUse();
    await tryDamagedFiles(files);
    assert.equal(await bytesInUse(), before);
    assert.deepEqual(await bystander.run(feeds), answer);
  });
}

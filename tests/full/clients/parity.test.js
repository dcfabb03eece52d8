// onnxlet beside the real onnxruntime-web, member by member. Where a program works there, it must
// see the same here. The exceptions are listed, and fail once they are no longer needed.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { inspect, isDeepStrictEqual } from "node:util";
import * as ours from "onnxlet";
import { arithmetic } from "../../api/models.js";
import { warningsOf } from "../../api/surroundings.js";
import { model, node } from "../../support/index.js";
import { project } from "../installed/project.js";

const require = createRequire(join(project("clients/parity", {}), "package.json"));
// A polyfill must come before onnxruntime's first tensor. It is after onnxlet's import, as is usual.
globalThis.Float16Array ??= require("@petamoriken/float16").Float16Array;
const theirs = require("onnxruntime-web");
theirs.env.wasm.numThreads = 1;
const { proxy, snapshot } = require("valtio/vanilla");

/** What is private there, and of no use to a program. */
const INNER = "backend sessionId ensureValid loadModel fetchModelAndCopyToWasmMemory".split(" ");

const REFUSED = Symbol("refused");
const SIDES = await Promise.all(
  [theirs, ours].map(async (ort) => ({
    ...ort,
    session: await ort.InferenceSession.create(arithmetic),
  })),
);

async function outcome(program, side) {
  const x = new side.Tensor("float32", [1, 2]);
  try {
    return await program({ ...side, x });
  } catch (error) {
    if (side === SIDES[1]) assert.ok(error instanceof ours.OnnxletError, error);
    return REFUSED;
  }
}

/** The same, but that ours may have more fields. */
function covers(mine, other) {
  if (other?.[Symbol.toStringTag] === "Float16Array") {
    return mine?.constructor === other.constructor && isDeepStrictEqual([...mine], [...other]);
  }
  if (typeof other !== "object" || !other || Symbol.iterator in other) {
    return Array.isArray(other) && Array.isArray(mine)
      ? mine.length === other.length && other.every((item, i) => covers(mine[i], item))
      : isDeepStrictEqual(mine, other);
  }
  const has = (name) => covers(mine?.[name], other[name]);
  return Object.keys(other).every((name) => INNER.includes(name) || has(name));
}

/** Runs each program on both sides. `judge` gets our outcome and theirs. */
async function compare(programs, judge = covers) {
  const failures = [];
  for (const program of programs) {
    const [other, mine] = [await outcome(program, SIDES[0]), await outcome(program, SIDES[1])];
    if (judge(mine, other)) continue;
    const label = program.label ?? program;
    failures.push(`${label}\n  gives ${inspect(mine)}\n  and there ${inspect(other)}`);
  }
  assert.equal(failures.join("\n"), "");
}

const worksAlike = (mine, other) => other !== REFUSED && covers(mine, other);
const bothRefuse = (mine, other) => mine === REFUSED && other === REFUSED;
const onlyTheyRefuse = (mine, other) => mine !== REFUSED && other === REFUSED;

/** All the ways in which a program can look at a tensor. */
function looks(tensor) {
  const { type, data, dims, size, location, cpuData, dataLocation } = tensor;
  const isSimple = type !== "float16" && typeof data[0] !== "bigint";
  return {
    members: { type, data, dims, size, location, cpuData, dataLocation },
    spread: { ...tensor },
    clone: type !== "float16" && structuredClone(tensor),
    json: isSimple && JSON.parse(JSON.stringify(tensor)),
    tag: String(tensor),
  };
}

const constructing = (...args) =>
  Object.assign(({ Tensor }) => looks(new Tensor(...args)), { label: inspect(args) });

/** Each member's name, own or inherited, and whether it is a method. */
function membersOf(object) {
  const members = {};
  const ends = [Object.prototype, Function.prototype, null];
  for (let level = object; !ends.includes(level); level = Object.getPrototypeOf(level)) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(level))) {
      members[name] ??= typeof value === "function" ? "method" : "field";
    }
  }
  return members;
}

test("every export and member is there", async () => {
  const kinds = (ort) => Object.fromEntries(Object.keys(ort).map((key) => [key, typeof ort[key]]));
  assert.ok(Object.keys(theirs).length > 10);
  assert.deepEqual({ ...kinds(ours), ...kinds(theirs) }, kinds(ours));
  await compare(
    [
      ({ Tensor }) => membersOf(Tensor),
      ({ x }) => membersOf(x),
      ({ InferenceSession }) => membersOf(InferenceSession),
      ({ LoraAdapter }) => membersOf(LoraAdapter),
      ({ session }) => membersOf(session),
      ({ session }) => membersOf(session.handler),
      ({ env }) => membersOf(env),
      ({ Tensor, InferenceSession }) => [Object.keys(Tensor), Object.keys(InferenceSession)],
    ],
    worksAlike,
  );
});

const ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  float16: Float16Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
};

test("every form of Tensor's constructor that works there gives the same tensor", async () => {
  const typed = Object.entries(ARRAYS).map(([type, array]) =>
    array.from([1, 2], type.endsWith("int64") ? BigInt : Number),
  );
  const lists = [[1, 0], [1n, 0n], [true, false], ["1", "0"], [[1], [0]], [null, 1], Array(2), []];
  const data = [...typed, ...lists, Uint8ClampedArray.of(1, 2), Buffer.of(1, 2), 2, "12", null];
  const shapes = [undefined, [2], [1, 2], [3], [], [0, 5], [-1, -2], [2n], [0.5, 4], 2];
  const types = [...Object.keys(ARRAYS), "bool", "string", "float"];
  const forms = data.flatMap((each) =>
    shapes.flatMap((dims) => [[each, dims], ...types.map((type) => [type, each, dims])]),
  );
  let working = 0;
  await compare(
    forms.map((args) => constructing(...args)),
    (mine, other) => other === REFUSED || (++working && covers(mine, other)),
  );
  assert.ok(working > 300, `only ${working} forms work`);
  await compare(
    [
      constructing("int4", Uint8Array.of(0x21, 3), [3]),
      constructing("uint4", Uint8Array.of(0x21), [1, 2]),
      constructing("int8", [200.7, -1.5, NaN]),
      constructing("uint64", [-1, 2 ** 53]),
    ],
    worksAlike,
  );
});

test("tensors, sessions and env behave alike", async (t) => {
  warningsOf(t);
  const named = (outputs) => Object.entries(outputs).map(([name, each]) => [name, looks(each)]);
  const halves = model({
    inputs: { x: "float16[2]" },
    nodes: [node("Identity", "x", "y")],
    outputs: { y: "float16[2]" },
  });
  await compare(
    [
      async ({ x }) => [x.cpuData === x.data, (await x.getData(true)) === x.data, x.location],
      ({ x }) => [looks(x.reshape([2, 1])), x.reshape([2]).data === x.data],
      ({ x }) => Object.assign(x, { cpuData: Float32Array.of(3, 4), dims: [2, 1] }).data,
      ({ x }) => [x.dispose(), x.dispose(), x.location, { ...x }, structuredClone(x)],
      ({ Tensor }) => looks(new (class extends Tensor {})([true])),
      ({ Tensor }) =>
        new Tensor({ ...looks(new Tensor([true])).members, location: "cpu-pinned" }).data,
      ({ session }) => [session.inputNames, session.outputNames, String(session)],
      ({ session }) => [session.inputMetadata, session.outputMetadata],
      ({ session }) => [
        { ...session },
        structuredClone(session),
        JSON.parse(JSON.stringify(session)),
      ],
      async ({ session, x }) => named(await session.run({ x })),
      async ({ session, x }) => named(await session.run({ x }, ["minus", "twice", "minus"])),
      async ({ session, x }) => named(await session.run({ x }, { minus: null, twice: null })),
      async ({ session, x }) => named(await session.run({ x }, { minus: null, other: null })),
      async ({ session, x }) => named(await session.run({ x }, { minus: null, twice: 1 })),
      async ({ session, x }) => named(await session.run({ x }, { tag: "a", other: 1 })),
      async ({ session, x }) => named(await session.handler.run({ x }, { minus: null }, {})),
      async ({ session, x }) => named(await session.run(Object.freeze({ x: Object.freeze(x) }))),
      async ({ session, x }) => named(await Object.create(session).run({ x: Object.create(x) })),
      async ({ InferenceSession, x }) => {
        const state = proxy({ session: await InferenceSession.create(arithmetic), x });
        const { session, x: copy } = snapshot(state);
        const outputs = [await state.session.run({ x: state.x }), await session.run({ x: copy })];
        return [outputs.map(named), await session.release()];
      },
      async ({ InferenceSession, Tensor }) => {
        const session = await InferenceSession.create(halves);
        return named(await session.run({ x: new Tensor("float16", [0.1, -2]) }));
      },
      async ({ InferenceSession }) => {
        const options = { freeDimensionOverrides: { n: 2, other: 1 } };
        return (await InferenceSession.create(arithmetic, options)).inputMetadata;
      },
      ({ env }) => Object.assign(env, { logLevel: undefined }).logLevel,
      ({ env }) => [Object.keys(structuredClone(env)).sort(), structuredClone(env).logLevel],
      ({ TRACE, TRACE_FUNC_BEGIN }) => [TRACE("CPU", "a"), TRACE_FUNC_BEGIN()],
    ],
    worksAlike,
  );
});

test("both refuse what is wrong", async () => {
  const disposed = (tensor) => tensor.dispose() ?? tensor;
  await compare(
    [
      constructing(),
      constructing([]),
      constructing([1, 2]),
      constructing({ location: "disk" }),
      constructing("float", [1]),
      constructing("float32", new Float64Array(1)),
      constructing("int64", [0.5]),
      ...[[3], [-1, -2], [2n], [0.5, 4], 2].map((dims) => constructing("float32", [1, 2], dims)),
      ({ x }) => x.texture,
      ({ x }) => x.gpuBuffer,
      ({ x }) => x.mlTensor,
      ({ x }) => x.reshape([3]),
      ({ x }) => disposed(x).data,
      ({ x }) => disposed(x).getData(),
      ({ x }) => disposed(x).reshape([2]),
      ({ session, x }) => session.run({ x: disposed(x) }),
      ({ session, x }) => session.run(x),
      ({ session, x }) => session.run([x]),
      ({ session }) => session.run({}),
      ({ session, x }) => session.run({ x }, []),
      ({ session, x }) => session.run({ x }, ["other"]),
      ({ session, x }) => session.run({ x }, 0),
      ({ session, x }) => session.run({ x }, ["twice"], "fast"),
      ({ session, x }) => session.run({ x }, { activeLoraAdapters: [{}] }),
      ({ InferenceSession }) => InferenceSession.create(arithmetic, "fast"),
      ({ InferenceSession }) => InferenceSession.create(arithmetic.buffer, 0, "9"),
      ({ InferenceSession }) => InferenceSession.create(arithmetic, { executionProviders: ["a"] }),
      async ({ InferenceSession, x }) => {
        const session = await InferenceSession.create(arithmetic);
        await session.handler.dispose();
        return session.run({ x });
      },
      ({ env }) => Object.assign(env, { logLevel: "silent" }),
    ],
    bothRefuse,
  );
});

test("the differences are those of docs/migration.md", async (t) => {
  warningsOf(t);
  await compare(
    [
      ({ Tensor, x }) => Tensor.fromPinnedBuffer("float32", x.data).location,
      ({ Tensor }) => new Tensor("bool", [256]).data,
      ({ Tensor }) => new Tensor("float32", [[1, 2]]).data,
      ({ Tensor }) => new Tensor("int4", new Uint8Array(2), [2]).size,
      ({ Tensor }) => Tensor.fromGpuBuffer({}, { dims: [1] }).location,
      ({ Tensor }) => {
        const pixels = new Uint8ClampedArray(1);
        return new Tensor(pixels).data.buffer === pixels.buffer;
      },
      ({ env }) => typeof env.versions.web,
      ({ env }) => typeof env.wasm.proxy,
    ],
    (mine, other) => other !== REFUSED && !covers(mine, other),
  );
  await compare(
    [
      ({ session, x }) => session.run({ x, other: x }),
      ({ session, x }) => session.run({ x }, { terminate: true }),
      ({ x }) => Object.freeze(x).dispose(),
      async ({ InferenceSession }) => {
        const session = await InferenceSession.create(arithmetic);
        return [await session.release(), await session.release()];
      },
    ],
    onlyTheyRefuse,
  );
});

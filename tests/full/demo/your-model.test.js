import assert from "node:assert/strict";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { model as realModel } from "../../../tools/models/index.js";
import { root } from "../../../tools/setup/shell.js";
import { readCases } from "../../support/generated.js";
import { external, f32, graph, i64, model, node } from "../../support/index.js";
import { startHub } from "./hub.js";
import { file, openView, outcome, save } from "./site.js";
import { cells, choose, run, runSnippet, scratchFolder, useFile } from "./your-model.js";

const floats = (bytes) => new Float32Array(Uint8Array.from(bytes).buffer);

const weights = f32([10, 20]);
const split = model({
  inputs: { x: "float32[2]" },
  initializers: { w: external(weights, { location: "data/w.bin" }) },
  nodes: [node("Add", "x, w", "y")],
  outputs: { y: "float32[2]" },
});

test("MobileNetV2 is described, run on a file, plotted and raced", async (t) => {
  const folder = realModel("mobilenetv2");
  const page = await openView(t, "your-model");
  assert.equal(await choose(page, join(folder, "model.onnx")), "Opened model.onnx.");
  assert.match((await cells(page, "inputs")).join(), /^input,float32 \[\w+, 3, 224, 224\]/);
  assert.ok((await page.locator(".operators li").allTextContents()).includes("Conv 52"));

  const data = [...floats(readFileSync(join(folder, "case0-input0.bin")))];
  await useFile(
    page,
    file("x.json", `\uFEFF${JSON.stringify({ dims: [1, 3, 224, 224], data })}\r\n`),
  );
  assert.match(await run(page), /^Timed \d+ runs/);
  const actual = floats((await save(page, "Save 536")).bytes.subarray(-4000));
  const expected = floats(readFileSync(join(folder, "case0-output0.bin")));
  const scale = Math.max(...expected.map(Math.abs));
  assert.ok(expected.every((value, at) => Math.abs(value - actual[at]) < 1e-3 * scale));
  assert.match(await page.locator(".by-operator title").last().textContent(), / ×\d+$/);
  assert.match(await page.locator(".by-operator text").first().textContent(), /Conv ×52/);
  assert.equal(await page.locator(".by-node rect").count(), 8);
  assert.ok(!page.requested.some((address) => address.includes("onnxruntime")));

  await page.getByLabel("Threads").fill("2");
  assert.match(await run(page, "Race onnxruntime-web"), /on 2 threads/);
  assert.ok(page.requested.some((address) => address.endsWith("-threads.wasm")));
  const verdict = await page.locator(".verdict").textContent();
  const [, difference] = verdict.match(/difference between outputs is (\S+), in 536/) ?? [];
  assert.ok(difference > 0 && difference < 1e-3 * scale, verdict);
  assert.match(
    (await cells(page, "times")).join("|"),
    /^onnxlet(\|\S+ ms){3}\|onnxruntime-web \S+(\|\S+ ms){3}$/,
  );
});

test("names stay text in the page, and in a snippet that runs", async (t) => {
  const name = '<img src=x onerror="throw 1">\n"); process.exit(3); //</script>';
  const bytes = model({
    inputs: { [name]: "float32[<i>n</i>,?]", ["__proto__"]: "int64[1]" },
    nodes: [
      node("Shape", [name], ["shape"]),
      node("Add", ["shape", "__proto__"], ["<i>sum</i>"], {}, { name: "<i>node</i>" }),
    ],
    outputs: ["<i>sum</i>"],
  });
  const page = await openView(t, "your-model");
  await choose(page, file("it's.onnx", bytes));
  assert.equal((await cells(page, "inputs"))[0], name);
  await page.getByLabel("<i>n</i>").fill("5");
  await page.getByLabel("axis 1").fill("7");
  assert.match(await run(page), /^Timed/);
  assert.deepEqual(await cells(page, "outputs"), ["<i>sum</i>", "int64 [2]", "6, 8", "Save"]);
  assert.equal(await page.locator("main :is(img, i)").count(), 0);

  assert.doesNotMatch(await page.locator("code").textContent(), /<\/script/);
  assert.match(await runSnippet(t, page, "it's.onnx", bytes), /6n, 8n/);
});

test("external data comes from the disk or from the hub", async (t) => {
  const hub = await startHub(t, "owner/split", {
    "onnx/model.onnx": (response) => response.end(split),
    "onnx/data/w.bin": (response) => response.end(Buffer.from(f32([30, 40]).data.buffer)),
  });
  const page = await openView(t, "your-model", hub);
  const sum = async (...how) => {
    await useFile(page, file("x.json", "[1, 2]"));
    assert.match(await run(page, ...how), /^Timed/);
    return (await cells(page, "outputs"))[2];
  };
  const download = async (address) => {
    await page.getByLabel("A model's address").fill(address);
    await page.keyboard.press("Enter");
    return outcome(page, ".opening");
  };
  await choose(page, file("split.onnx", split));
  assert.match(await page.locator(".obstacles").textContent(), /Weights are in data\/w\.bin/);
  await choose(page, file("w.bin", weights.data.buffer));
  assert.equal(await sum("Race onnxruntime-web"), "11, 22");
  assert.match(await page.locator(".verdict").textContent(), /The outputs are equal/);

  assert.match(await download("split"), /give the address of an \.onnx file/);
  assert.match(await download("owner/split/absent.onnx"), /answered HTTP 404/);
  const blobPage = "https://huggingface.co/owner/split/blob/main/onnx/model.onnx";
  assert.equal(await download(blobPage), "Opened model.onnx.");
  assert.equal(await sum(), "31, 42");
});

test("each bad input shows its cause, and the page goes on working", async (t) => {
  const page = await openView(t, "your-model");
  const open = (parts) => choose(page, file("m.onnx", model({ outputs: ["y"], ...parts })));
  assert.match(await choose(page, file("page.onnx", "<!doctype html>")), /^Cannot open .*HTML/);
  assert.match(await choose(page, file("cut.onnx", split.subarray(0, 40))), /truncated/);

  await open({ inputs: { x: "float32[1]" }, nodes: [node("acme.Magic", "x", "y")] });
  assert.match(await page.locator(".obstacles").textContent(), /does not support acme\.Magic/);
  assert.ok(await page.getByRole("button", { name: "Run", exact: true }).isDisabled());

  await open({ inputs: { x: "int64[n]" }, nodes: [node("ConstantOfShape", "x", "y")] });
  await page.getByLabel("n", { exact: true }).fill("9999999999");
  assert.match(await run(page), /the limit is 2\^28 elements/);
  await useFile(page, file("x.json", "[1.5]"));
  assert.match(await run(page), /from x\.json: element 0 is 1\.5, which int64 cannot hold/);
  await useFile(page, file("x.json", "[50000, 50000]"));
  assert.match(await run(page), /^Cannot run it: .*(memory|too large|limit|GB)/);

  // A sparse file of 6 GB, which takes no room.
  const huge = join(scratchFolder(t), "huge.bin");
  writeFileSync(huge, "");
  truncateSync(huge, 6e9);
  const w = external({ type: "float32", dims: [1.5e9] }, { location: "huge.bin" });
  await open({ initializers: { w }, nodes: [node("Neg", "w", "y")] });
  await choose(page, huge);
  assert.match(await run(page), /^Cannot run it: .*(memory|too large|limit|GB)/);

  const body = graph({
    inputs: { trip: "int64[]", goes: "bool[]", value: "float32[]" },
    nodes: [node("Identity", "goes", "goesOn"), node("Cos", "value", "next")],
    outputs: ["goesOn", "next"],
  });
  await open({
    initializers: { trips: i64(2 ** 50), start: f32(0) },
    nodes: [node("Loop", ["trips", "", "start"], "y", { body })],
  });
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await page.getByText("Warming up onnxlet").waitFor();
  await page.locator(".running").getByRole("button", { name: "Cancel" }).click();
  assert.equal(await outcome(page, ".running"), "Cancelled.");

  await page.getByRole("button", { name: "Try an example" }).click();
  await page.getByLabel("height").fill("8");
  assert.match(await run(page), /^Timed/);
  assert.equal((await cells(page, "outputs"))[1], "float32 [1,3,16,448]");
});

test("the first node that makes a NaN is named, and each node's range is shown", async (t) => {
  // The optimizer makes one node of these.
  const bytes = model({
    inputs: { x: "float32[3]" },
    initializers: { one: f32(1) },
    nodes: [
      node("Sub", "x, one", "less", {}, { name: "shift" }),
      node("Log", "less", "log", {}, { name: "logarithm" }),
      node("Neg", "log", "y", {}, { name: "negate" }),
    ],
    outputs: ["y"],
  });
  const page = await openView(t, "your-model");
  await choose(page, file("m.onnx", bytes));
  const origins = async (values) => {
    await page.getByLabel("Values of x").fill(values);
    assert.match(await run(page), /^Timed/);
    return page.locator(".origins").textContent();
  };
  assert.equal(
    await origins("0, 1, 3"),
    'The first NaN comes from the Log node "logarithm". ' +
      'The first infinity comes from the Log node "logarithm".',
  );
  await page.getByText("The range of each node, as the model has them").click();
  assert.deepEqual(await page.locator(".ranges tr").allInnerTexts(), [
    "shift\nSub · -1 to 2",
    "logarithm\nLog · 0.6931 to 0.6931 · 1 NaN · 1 infinite",
    "negate\nNeg · -0.6931 to -0.6931 · 1 NaN · 1 infinite",
  ]);
  assert.equal(await origins("NaN, 2, 3"), 'The first NaN comes from the input "x".');
  assert.equal(await origins("2, 2, 3"), "No node gives a NaN.");
  assert.match((await cells(page, "ranges")).at(-1), /-0\.6931 to 0$/);
});

test("a file in the .ort format opens and runs", async (t) => {
  const cases = readCases(join(root, "tests/reference/ort.jsonl"));
  const fused = cases.find(({ name }) => name === "fused (extended)");
  const page = await openView(t, "your-model");
  await choose(page, [
    file("notes.txt", "Notes"),
    file("m.ort", Buffer.from(fused.model, "base64")),
  ]);
  assert.match(await run(page, "Race onnxruntime-web"), /^Timed/);
  assert.match(await page.locator(".verdict").textContent(), /outputs are equal|is \S+e-[6-9]/);
});

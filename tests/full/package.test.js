// The package as its users get it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { installPackages } from "../../tools/setup/packages.js";
import { root } from "../../tools/setup/shell.js";
import { arithmetic } from "../api/models.js";
import { folderWith } from "../api/surroundings.js";

const CHECKERS = join(root, "tests/full/package");

function run(cwd, program, ...args) {
  try {
    return execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });
  } catch ({ message, stdout }) {
    assert.fail(`${message}\n${stdout}`);
  }
}

function projectWith(t, dependency) {
  const folder = folderWith(t, { "package.json": "{}", "model.onnx": arithmetic });
  run(folder, "npm", "install", "--no-audit", "--no-fund", dependency);
  return folder;
}

function checkRuns(project, entry) {
  const use = `async ({ InferenceSession, Tensor }) => {
    const session = await InferenceSession.create("model.onnx");
    console.log((await session.run({ x: new Tensor("float32", [1, 2]) })).twice.data.join());
  }`;
  for (const load of [`import("${entry}")`, `Promise.resolve(require("${entry}"))`]) {
    assert.equal(run(project, process.execPath, "-e", `${load}.then(${use})`), "2,4\n");
  }
}

test("the tarball", async (t) => {
  installPackages("tests/full/package");
  const packed = folderWith(t);
  run(root, "npm", "pack", "--pack-destination", packed);
  const tarball = join(packed, readdirSync(packed)[0]);
  const project = projectWith(t, tarball);

  await t.test("runs a model in an empty folder", () => {
    for (const entry of ["onnxlet", "onnxlet/all", "onnxlet/inline"]) checkRuns(project, entry);
  });

  await t.test("has a command that passes its tests", () => {
    assert.match(run(project, "npx", "--no", "onnxlet", "inspect", "model.onnx"), /twice/);
    const command = `ONNXLET_COMMAND=${join(project, "node_modules/.bin/onnxlet")}`;
    const tests = ["commands", "run"].map((name) => `tests/cli/${name}.test.js`);
    run(root, "env", "-u", "NODE_TEST_CONTEXT", command, process.execPath, "--test", ...tests);
  });

  await t.test("has its licences, and no install script", () => {
    const installed = join(project, "node_modules/onnxlet");
    for (const file of ["LICENSE", "NOTICES"]) assert.ok(readdirSync(installed).includes(file));
    const { scripts } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
    assert.ok(Object.keys(scripts).every((name) => !name.endsWith("install")));
  });

  await t.test("passes publint and attw", () => {
    run(CHECKERS, "npx", "publint", "run", tarball, "--strict");
    run(CHECKERS, "npx", "attw", tarball, "--no-definitely-typed");
  });

  await t.test("has types that take code for onnxruntime's, by import and by require", () => {
    const common = "node_modules/onnxruntime-common";
    cpSync(join(CHECKERS, common), join(project, common), { recursive: true });
    const source = (name) => readFileSync(join(CHECKERS, name), "utf8");
    const theirs = source("for-onnxruntime.ts");
    const [moved, ours] = [
      theirs.replaceAll('"onnxruntime-common"', '"onnxlet"'),
      source("for-onnxlet.ts"),
    ];
    const check = (lib, files, compilerIn = root) => {
      for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text);
      const flags = ["--strict", "--noEmit", "--module", "nodenext", "--lib", `${lib},dom`];
      const tsc = join(compilerIn, "node_modules/typescript/bin/tsc");
      run(project, process.execPath, tsc, ...flags, ...Object.keys(files));
    };
    check("es2020", { "theirs.mts": theirs, "moved.mts": moved, "moved.cts": moved });
    check("esnext", { "ours.mts": ours, "ours.cts": ours });
    check("esnext", { "webgpu.mts": source("for-webgpu.ts") });
    // attw brings TypeScript 5, whose DOM has no WebGPU.
    check("esnext", { "moved.mts": moved, "ours.mts": ours }, CHECKERS);
  });
});

test("an install from a git URL builds the last commit, and runs a model", (t) => {
  checkRuns(projectWith(t, `git+${pathToFileURL(root)}`), "onnxlet");
});

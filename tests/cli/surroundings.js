// Runs the command, and Python for the files that NumPy and onnx write and read.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { python } from "../../tools/setup/python.js";
import { root } from "../../tools/setup/shell.js";
import { model, node } from "../support/index.js";

/** ONNXLET_COMMAND names an installed copy to test in place of the checkout's. */
const COMMAND = process.env.ONNXLET_COMMAND ?? join(root, "dist", "cli.js");

export function onnxlet(cwd, ...args) {
  return spawnSync(process.execPath, [COMMAND, ...args], { cwd, encoding: "utf8" });
}

export function succeeds(cwd, ...args) {
  const { status, stdout, stderr } = onnxlet(cwd, ...args);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: "" });
  return stdout;
}

export const jsonFrom = (cwd, ...args) => JSON.parse(succeeds(cwd, ...args, "--json"));

/** Checks for a failure with one line on standard error, and gives standard output. */
export function fails(cwd, args, message) {
  const { status, stdout, stderr } = onnxlet(cwd, ...args);
  assert.notEqual(status, 0);
  assert.match(stderr, /^onnxlet: [^\n]+\n$/);
  assert.match(stderr, message);
  return stdout;
}

export function inPython(cwd, script) {
  const prelude = "import json, os, numpy as np, onnx\nfrom onnx import numpy_helper as nh\n";
  return execFileSync(python(), ["-c", prelude + script], { cwd, encoding: "utf8" });
}

/** A model that gives each input back, as the output "NAME.out". */
export function identity(inputs) {
  const names = Object.keys(inputs);
  return model({
    inputs,
    nodes: names.map((name) => node("Identity", [name], [`${name}.out`])),
    outputs: Object.fromEntries(names.map((name) => [`${name}.out`, inputs[name]])),
  });
}

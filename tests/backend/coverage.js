// Writes docs/operators.md. With --check, fails if onnxlet's side of that page is stale.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { parseArgs } from "node:util";
import * as onnxlet from "onnxlet";
import { installPackages } from "../../tools/setup/packages.js";
import { root, stop } from "../../tools/setup/shell.js";
import { failuresOf } from "../support/cases.js";
import { readCases } from "../support/generated.js";
import { coveragePage } from "./coverage-page.js";
import { suiteFile } from "./suites.js";

const PAGE = join(root, "docs", "operators.md");
const { check } = parseArgs({ options: { check: { type: "boolean" } } }).values;
const cases = readCases(suiteFile());

async function peerResults() {
  installPackages("bench");
  const peer = createRequire(join(root, "bench", "package.json"))("onnxruntime-web");
  peer.env.wasm.numThreads = 1;
  peer.env.logLevel = "fatal";
  const failures = await failuresOf(peer, cases, { logSeverityLevel: 4 });
  return { version: peer.env.versions.web, failures };
}

const internals = onnxlet.env[Symbol.for("onnxlet.internals")];
const page = coveragePage({
  rows: await internals.operatorTable(),
  shaders: await internals.shaderTable(),
  cases,
  failures: await failuresOf(onnxlet, cases),
  peer: check ? { failures: [] } : await peerResults(),
});

// The peer has the last column of every table.
const withoutPeer = (text) => text.replace(/[^|\n]*\|$/gm, "");
if (!check) writeFileSync(PAGE, page);
else if (withoutPeer(page) !== withoutPeer(readFileSync(PAGE, "utf8"))) {
  stop("docs/operators.md is stale: run `npm run coverage`");
}

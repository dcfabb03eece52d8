// The part of chromium.test.js that runs in the page.
import * as onnxlet from "../../dist/index.js";
import { describeFailure, failuresOf, parseCases } from "../support/cases.js";

export default async function check() {
  const cases = parseCases(await (await fetch("/tests/reference/cases.jsonl")).text());
  return { count: cases.length, failures: (await failuresOf(onnxlet, cases)).map(describeFailure) };
}

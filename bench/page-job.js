// The module that `chromiumEngine` calls in a page.
import { addressReader } from "../tools/models/cases.js";
import { jobs } from "./jobs.js";

/** @param {import("./jobs.js").Job} job */
export default function run(job) {
  return jobs[job.kind](job, addressReader);
}

// The rows that a model gets in a table: most have one, and a decoder several.
import { sets } from "../tools/models/index.js";
import { PAST_TOKENS } from "./workloads.js";

/**
 * @import { Job } from "./jobs.js"
 * @param {string} model
 * @param {Pick<Job, "peer" | "provider">} settings
 * @returns {(Pick<Job, "model" | "work" | "past"> & { label: string })[]}
 */
export function worksOf(model, { peer, provider }) {
  if (!model.startsWith("smollm2")) {
    return [{ model, work: sets.whisper.includes(model) ? "transcript" : "run", label: model }];
  }
  const pasts = peer === "wllama" || provider === "webgpu" ? [PAST_TOKENS] : [16, 2048];
  return [
    ...pasts.map((past) => {
      return {
        model,
        work: /** @type {const} */ ("token"),
        past,
        label: `${model}: a token after ${past}`,
      };
    }),
    { model, work: "prompt", label: `${model}: a prompt` },
  ];
}

// Feeds that are no input of the model. onnxruntime-web refuses them. onnxruntime-node ignores
// them, and its callers count on that: they give token_type_ids to every text model.
import { warnOnce } from "../core/env.js";
import { invalidInput, listed, quoted } from "../core/error.js";
import { initializersOf } from "../load/initializers.js";

/** Throws unless a run may go on without the feeds of these names. */
export type SurplusRule = (names: string[], inputs: ReadonlyMap<string, unknown>) => void;

export const refuseSurplus: SurplusRule = ([name], inputs) => {
  throw invalidInput(
    `the model has no input ${quoted(name)}; its inputs are ${listed([...inputs.keys()])}`,
  );
};

/** A feed for an initializer is meant to change the answer, so that one is still refused. */
function ignoreAllBut(isInitializer: (name: string) => boolean): SurplusRule {
  const ignored = new Set<string>();
  return (names, inputs) => {
    if (names.every((name) => ignored.has(name))) return;
    const initializer = names.find(isInitializer);
    if (initializer !== undefined) {
      throw invalidInput(
        `${quoted(initializer)} is an initializer and no input, so it cannot be fed; ` +
          `the model's inputs are ${listed([...inputs.keys()])}`,
      );
    }
    for (const name of names) ignored.add(name);
    warnOnce(
      `ignoring feeds that the model does not have: ${listed(names)}; ` +
        `its inputs are ${listed([...inputs.keys()])}`,
    );
  };
}

export function ignoreSurplus(model: Uint8Array): SurplusRule {
  return ignoreAllBut(initializersOf(model));
}

// Ranks passages by their likeness to a query, away from the page's thread.
import { placeOf } from "../models/device.ts";
import { type Load, loadTextModel, outlastingLoss, type TextModel } from "../models/text-model.ts";
import type { Context } from "../tasks/protocol.ts";
import { serve } from "../tasks/serve.ts";
import { embed } from "./embed.ts";
import { passagesOf } from "./passages.ts";

const MOST_MATCHES = 6;

interface Search {
  text: string;
  query: string;
}

export interface Match {
  passage: string;
  /** The cosine of the angle to the query. */
  score: number;
}

let model: TextModel;
/** It outlives a search, even a cancelled one, so each passage is embedded once. */
const vectors = new Map<string, number[]>();

async function index(passages: string[], { report, checkpoint }: Context): Promise<void> {
  const wanted = new Set(passages);
  for (const passage of vectors.keys()) if (!wanted.has(passage)) vectors.delete(passage);
  for (const passage of passages.filter((each) => !vectors.has(each))) {
    report({ text: `${vectors.size} of ${wanted.size} read`, share: vectors.size / wanted.size });
    vectors.set(passage, await embed(model, passage));
    await checkpoint();
  }
}

async function search({ text, query }: Search, context: Context) {
  await index(passagesOf(text), context);
  const started = performance.now();
  const matches: Match[] = [];
  if (query) {
    const wanted = await embed(model, query);
    for (const [passage, vector] of vectors) {
      const score = vector.reduce((sum, value, at) => sum + value * wanted[at], 0);
      matches.push({ passage, score });
    }
  }
  return {
    matches: matches.sort((a, b) => b.score - a.score).slice(0, MOST_MATCHES),
    passages: vectors.size,
    place: placeOf(model.session),
    milliseconds: performance.now() - started,
  };
}

const tasks = {
  async load(source: Load, context: Context): Promise<void> {
    model = await loadTextModel(source, context);
    await embed(model, "A model of another kind fails here, and not at the first search.");
  },

  search: (request: Search, context: Context) =>
    outlastingLoss(model, async (wasLost) => ({ ...(await search(request, context)), wasLost })),
};

export type SearchTasks = typeof tasks;
serve(tasks);

// Shares a page's main thread. The time is counted for the page as a whole, so that a loop of short
// runs gives way as one long run does.
import type { Feed } from "../api/feeds.js";
import { host } from "../hosts/host.js";

/** With a node of 20 ms at its end, a turn is still no "long task" of 50. */
const TURN_MS = 30;
const BRIEF_MS = 8;
const FEW_BYTES = 128;

/** When the present turn of the event loop first asked. */
let start: number | undefined;

/** The milliseconds until the page should get its thread back. They may be negative. */
export function timeLeft(): number {
  const now = performance.now();
  if (start === undefined) {
    start = now;
    host.pause().then(() => {
      start = undefined;
    });
  }
  return start + TURN_MS - now;
}

/** A timer that fell due during the turn is queued behind the first message, so it takes two. */
export async function giveWay(): Promise<void> {
  await host.pause();
  await host.pause();
}

/** A hash of what a run's time mostly depends on: shapes, and few integers, such as a trip count. */
function outlineOf(feed: Feed, hash: number): number {
  const add = (sum: number, item: number) => Math.imul(sum + 1, 0x9e3779b1) ^ item;
  if (Array.isArray(feed)) return feed.reduce((sum: number, item) => outlineOf(item, sum), hash);
  if (!feed) return hash;
  const { type, dims } = "keys" in feed ? feed.keys : feed;
  const data = "data" in feed && feed.data;
  const mayCount = data instanceof Uint8Array && data.length <= FEW_BYTES && type[0] !== "f";
  return dims.reduce(add, mayCount ? data.reduce(add, hash) : hash);
}

/**
 * Tells which runs of a session will be brief: those that are fed as a brief one was. They need not
 * read the clock after each node, which takes a third of the time of a model such as Silero VAD.
 */
export class Forecast {
  #brief: number | undefined;
  #hasErred = false;

  /** Calls `run`, and tells it whether it may go to its end in this turn. */
  time<T>(feeds: Feed[], run: (isBrief: boolean) => T): T {
    const [outline, before] = [outlineOf(feeds, 0), timeLeft()];
    const isBrief = outline === this.#brief && before > BRIEF_MS / 4;
    const result = run(isBrief);
    const after = timeLeft();
    if (isBrief && before - after > TURN_MS) this.#hasErred = true;
    // A run that is still unfinished has used up the turn.
    if (after > 0 || isBrief) {
      this.#brief = before - after < BRIEF_MS && !this.#hasErred ? outline : undefined;
    }
    return result;
  }
}

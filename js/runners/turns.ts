// Shares a page's main thread. The time is counted for the page as a whole, so that a loop of short
// runs gives way as one long run does.
import { host } from "../hosts/host.js";

/** With a node of 20 ms at its end, a turn is still no "long task" of 50. */
const TURN_MS = 30;

/** When the present turn of the event loop first asked. */
let start: number | undefined;

/** The milliseconds until the page should get its thread back. */
export function timeLeft(): number {
  const now = performance.now();
  if (start === undefined) {
    start = now;
    host.pause().then(() => {
      start = undefined;
    });
  }
  return Math.max(start + TURN_MS - now, 0);
}

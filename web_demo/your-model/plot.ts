// A bar chart of times. The view loads this, and its library, with the first result.
import { barX, plot, text } from "@observablehq/plot";
import { duration } from "../page/figures.ts";

const MOST_BARS = 8;
const FONT_SIZE = 12;
/** In pixels, between a label and its time. */
const GAP = 12;

export interface Bar {
  label: string;
  milliseconds: number;
}

const ruler = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
ruler.font = `${FONT_SIZE}px ${getComputedStyle(document.body).fontFamily}`;
const widthOf = (text: string) => ruler.measureText(text).width;

/** Plot only estimates widths. The names of nodes differ most at their ends, so more of that stays. */
function shortened(label: string, room: number): string {
  const letters = [...label.replace(/\s+/g, " ")];
  let fitted = letters.join("");
  for (let kept = Math.min(letters.length, room); kept > 0 && widthOf(fitted) > room; kept--) {
    const head = Math.floor(kept / 3);
    fitted = `${letters.slice(0, head).join("")}…${letters.slice(head - kept).join("")}`;
  }
  return fitted;
}

/** The longest of `all`, each with its share of the whole. */
export function timePlot(all: Bar[], title: string, width: number): Element {
  const total = all.reduce((sum, bar) => sum + bar.milliseconds, 0) || 1;
  const bars = all.toSorted((a, b) => b.milliseconds - a.milliseconds).slice(0, MOST_BARS);
  // Labels may repeat, so a bar's place is its rank.
  const place = { y: (_: Bar, rank: number) => rank };
  const figure = ({ milliseconds }: Bar) =>
    `${duration(milliseconds)} · ${Math.round((100 * milliseconds) / total)}%`;
  return plot({
    ariaLabel: title,
    width,
    height: 32 * bars.length,
    margin: 0,
    style: { fontSize: `${FONT_SIZE}px`, fontFamily: "inherit" },
    x: { axis: null, domain: [0, bars[0]?.milliseconds || 1] },
    y: { axis: null, type: "band", padding: 0 },
    marks: [
      text(bars, {
        ...place,
        text: (bar: Bar) => shortened(bar.label, width - widthOf(figure(bar)) - GAP),
        title: "label",
        frameAnchor: "left",
        dy: -6,
      }),
      text(bars, { ...place, text: figure, frameAnchor: "right", dy: -6, fill: "var(--quiet)" }),
      barX(bars, {
        ...place,
        x: "milliseconds",
        insetTop: 19,
        insetBottom: 6,
        rx: 2,
        fill: "var(--accent)",
        title: "label",
      }),
    ],
  });
}

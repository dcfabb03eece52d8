// A bar chart of times. The view loads this, and its library, with the first result.
import { barX, plot, text } from "@observablehq/plot";
import { duration } from "../page/figures.ts";

const MOST_BARS = 8;
const FONT_SIZE = 12;
/** In pixels, kept free of labels for the times. */
const FIGURE_WIDTH = 120;

export interface Bar {
  label: string;
  milliseconds: number;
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
        text: "label",
        frameAnchor: "left",
        dy: -6,
        textOverflow: "ellipsis-start",
        // Plot estimates widths for a narrower font than some systems have.
        lineWidth: (width - FIGURE_WIDTH) / FONT_SIZE / 1.15,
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

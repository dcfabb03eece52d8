// A bar chart of times. The view loads this, and its library, with the first result.
import { axisY, barX, plot, text } from "@observablehq/plot";
import { duration } from "../page/figures.ts";

const MOST_BARS = 10;
const FONT_SIZE = 12;

export interface Bar {
  label: string;
  milliseconds: number;
}

/** The longest of `all`, each with its share of the whole. */
export function timePlot(all: Bar[], title: string, width: number): Element {
  const total = all.reduce((sum, bar) => sum + bar.milliseconds, 0) || 1;
  const bars = all.toSorted((a, b) => b.milliseconds - a.milliseconds).slice(0, MOST_BARS);
  const marginLeft = Math.round(width * 0.42);
  // Labels may repeat, so a bar's place is its rank.
  const place = { x: "milliseconds", y: (_: Bar, rank: number) => rank };
  const figure = ({ milliseconds }: Bar) =>
    `${duration(milliseconds)} · ${Math.round((100 * milliseconds) / total)}%`;
  return plot({
    ariaLabel: title,
    width,
    height: 26 * bars.length,
    margin: 0,
    marginLeft,
    marginRight: 116,
    style: { fontSize: `${FONT_SIZE}px`, fontFamily: "inherit" },
    x: { axis: null, domain: [0, bars[0]?.milliseconds || 1] },
    y: { type: "band", padding: 0.3 },
    marks: [
      axisY({
        tickSize: 0,
        tickPadding: 8,
        tickFormat: (rank: number) => bars[rank].label,
        textOverflow: "ellipsis-start",
        lineWidth: (marginLeft - 8) / FONT_SIZE / 1.15,
      }),
      barX(bars, { ...place, fill: "var(--accent)", rx: 2, title: "label" }),
      text(bars, { ...place, text: figure, textAnchor: "start", dx: 6, fill: "var(--quiet)" }),
    ],
  });
}

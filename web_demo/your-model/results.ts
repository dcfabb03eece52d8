// What a run gave: times, plots, outputs and a snippet.
import { element, fillTable, find } from "../page/dom.ts";
import { duration } from "../page/figures.ts";
import type { Output } from "./outputs.ts";
import type { Bar } from "./plot.ts";
import type { NodeTime } from "./profile.ts";
import type { Rival } from "./rival.ts";
import type { Timing } from "./timing.ts";
import type { Result } from "./worker.ts";

function timingRow(runtime: string, { median, firstRun, load }: Timing): string[] {
  return [runtime, ...[median, firstRun, load].map(duration)];
}

function verdictOf(ours: Timing, { timing, largestDifference, differing }: Rival): string {
  const ratio = timing.median / ours.median;
  const winner = ratio >= 1 ? "onnxlet" : "onnxruntime-web";
  const speed = `${winner} is ${Math.max(ratio, 1 / ratio).toFixed(2)} times as fast.`;
  if (largestDifference === 0) return `${speed} The outputs are equal.`;
  if (largestDifference === Infinity) return `${speed} The two disagree on ${differing}.`;
  const figure = largestDifference.toExponential(1);
  return `${speed} The largest difference between outputs is ${figure}, in ${differing}.`;
}

function byOperator(nodes: NodeTime[]): Bar[] {
  return [...Map.groupBy(nodes, ({ op }) => op)].map(([op, group]) => ({
    label: `${op} ×${group.length}`,
    milliseconds: group.reduce((sum, node) => sum + node.milliseconds, 0),
  }));
}

function byNode(nodes: NodeTime[]): Bar[] {
  return nodes.map((node, at) => ({ ...node, label: node.name || `${node.op} #${at + 1}` }));
}

function outputRow({ name, description, preview, file }: Output): (Node | string)[] {
  const href = URL.createObjectURL(file);
  const link = { href, download: file.name, className: "button small", ariaLabel: `Save ${name}` };
  return [name, description, preview, element("a", link, "Save")];
}

export class Results {
  readonly #root: HTMLElement;
  #drawPlots = () => {};

  constructor(root: HTMLElement) {
    this.#root = root;
    addEventListener("resize", () => this.#drawPlots());
    addEventListener("hashchange", () => this.#drawPlots());
    const copy = find(root, ".copy");
    copy.addEventListener("click", async () => {
      const code = find(root, "code");
      getSelection()?.selectAllChildren(code);
      // Without access to the clipboard, the selection is left for the user to copy.
      await navigator.clipboard?.writeText(code.textContent).then(
        () => copy.replaceChildren("Copied"),
        () => {},
      );
    });
  }

  hide(): void {
    this.#root.hidden = true;
    for (const link of this.#root.querySelectorAll("a")) URL.revokeObjectURL(link.href);
  }

  async show(
    { timing, rival, nodes, outputs, snippet }: Result,
    signal: AbortSignal,
  ): Promise<void> {
    const { timePlot } = await import("./plot.ts");
    signal.throwIfAborted();
    const part = (selector: string) => find(this.#root, selector);
    const rows = [timingRow("onnxlet", timing)];
    const verdict = part(".verdict");
    verdict.hidden = !rival;
    verdict.classList.toggle("failed", Boolean(rival && "failure" in rival));
    if (rival && "failure" in rival) {
      verdict.textContent = `onnxruntime-web did not run it: ${rival.failure}`;
    } else if (rival) {
      rows.push(timingRow(`onnxruntime-web ${rival.version}`, rival.timing));
      verdict.textContent = verdictOf(timing, rival);
    }
    fillTable(part(".times"), rows);
    fillTable(part(".outputs"), outputs.map(outputRow));
    part("code").textContent = snippet;
    part(".copy").textContent = "Copy";
    this.#root.hidden = false;
    const draw = (holder: HTMLElement, bars: Bar[], title: string) => {
      if (holder.clientWidth > 0) holder.replaceChildren(timePlot(bars, title, holder.clientWidth));
    };
    this.#drawPlots = () => {
      draw(part(".by-operator"), byOperator(nodes), "Time by operator");
      draw(part(".by-node"), byNode(nodes), "Time by node");
    };
    this.#drawPlots();
    part(".times").scrollIntoView({ block: "nearest" });
  }
}

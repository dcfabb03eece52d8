// What a run gave: times, plots, outputs and a snippet.
import { element, fillTable, find } from "../page/dom.ts";
import { duration } from "../page/figures.ts";
import type { Output } from "./outputs.ts";
import type { Bar } from "./plot.ts";
import type { NodeTime } from "./profile.ts";
import { showRanges } from "./range-table.ts";
import { reportOf, verdictOf } from "./report.ts";
import type { Timing } from "./timing.ts";
import type { Result } from "./worker.ts";

function timingRow(runtime: string, { median, firstRun, load }: Timing): string[] {
  return [runtime, ...[median, firstRun, load].map(duration)];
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

function copyOnClick(button: HTMLElement, text: HTMLElement): void {
  button.addEventListener("click", async () => {
    text.hidden = false;
    getSelection()?.selectAllChildren(text);
    // Without access to the clipboard, the selection is left for the user to copy.
    await navigator.clipboard?.writeText(text.textContent).then(
      () => button.replaceChildren("Copied"),
      () => {},
    );
  });
}

export class Results {
  readonly #root: HTMLElement;
  #drawPlots = () => {};

  constructor(root: HTMLElement) {
    this.#root = root;
    addEventListener("resize", () => this.#drawPlots());
    addEventListener("hashchange", () => this.#drawPlots());
    copyOnClick(find(root, ".copy"), find(root, "code"));
    copyOnClick(find(root, ".copy-report"), find(root, ".report"));
  }

  hide(): void {
    this.#root.hidden = true;
    for (const link of this.#root.querySelectorAll("a")) URL.revokeObjectURL(link.href);
  }

  async show(model: File, result: Result, signal: AbortSignal): Promise<void> {
    const { timing, rival, nodes, outputs, snippet } = result;
    const { timePlot } = await import("./plot.ts");
    signal.throwIfAborted();
    const part = (selector: string) => find(this.#root, selector);
    const rows = [timingRow("onnxlet", timing)];
    const verdict = part(".verdict");
    verdict.hidden = !rival;
    const kind = rival && ("failure" in rival ? "disagree" : rival.agreement.kind);
    verdict.classList.toggle("failed", kind === "disagree");
    verdict.classList.toggle("random", kind === "random");
    if (rival) verdict.textContent = verdictOf(timing, rival);
    if (rival && "timing" in rival) {
      rows.push(timingRow(`onnxruntime-web ${rival.version}`, rival.timing));
    }
    part(".timed-on").textContent = `Inputs: ${result.inputs.join("; ") || "none"}.`;
    fillTable(part(".times"), rows);
    fillTable(part(".outputs"), outputs.map(outputRow));
    showRanges(this.#root, result.ranges);
    part("code").textContent = snippet;
    part(".copy").textContent = "Copy";
    part(".report").textContent = reportOf(model, result);
    part(".report").hidden = true;
    part(".copy-report").textContent = "Copy a report";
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

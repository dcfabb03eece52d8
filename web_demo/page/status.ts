// A line that tells how a view's job is going, with a progress bar and a button to cancel it.
import type { Step } from "../tasks/protocol.ts";
import { element } from "./dom.ts";

/** Resolves with what the line says afterwards. */
type Job = (signal: AbortSignal, onStep: (step: Step) => void) => Promise<string>;

export class Status {
  readonly #text = element("span", { role: "status" });
  // Outside the live region, or a screen reader would read out every step.
  readonly #step = element("span", { className: "step" });
  readonly #progress = element("progress", { ariaLabel: "Progress" });
  readonly #cancel = element("button", { type: "button", className: "button small" }, "Cancel");
  readonly #root: HTMLElement;
  #job?: AbortController;

  constructor(root: HTMLElement) {
    this.#root = root;
    root.tabIndex = -1;
    root.append(this.#text, this.#step, this.#progress, this.#cancel);
    this.#cancel.addEventListener("click", () => {
      this.focus();
      this.show("Cancelled.");
    });
    root.addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && !this.#cancel.hidden) this.#cancel.click();
    });
    this.show("");
  }

  /** For when the control that has the focus goes away. */
  focus(): void {
    this.#root.focus();
  }

  /** Cancels the job that is under way. */
  show(text: string, state: "idle" | "busy" | "failed" = "idle"): void {
    this.#job?.abort();
    this.#text.textContent = text;
    this.#text.className = state;
    this.#showStep({});
    for (const part of [this.#step, this.#progress, this.#cancel]) part.hidden = state !== "busy";
  }

  /** Runs `job` in place of the last one. If it fails, the line has `failure` and the cause. */
  async run(doing: string, failure: string, job: Job): Promise<void> {
    this.show(`${doing}…`, "busy");
    this.#job = new AbortController();
    const { signal } = this.#job;
    try {
      const outcome = await job(signal, (step) => this.#showStep(step));
      if (signal.aborted) return;
      this.#job = undefined;
      this.show(outcome);
    } catch (error) {
      if (signal.aborted) return;
      this.show(`${failure}: ${(error as Error).message.replace(/\.$/, "")}.`, "failed");
    }
  }

  #showStep({ text = "", share }: Step): void {
    this.#step.textContent = text;
    if (share === undefined) this.#progress.removeAttribute("value");
    else this.#progress.value = share;
  }
}

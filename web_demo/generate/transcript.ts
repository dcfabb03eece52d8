// The conversation on the page.
import { element } from "../page/dom.ts";
import { count, duration } from "../page/figures.ts";
import type { Reply } from "./worker.ts";

function figuresOf({ tokens, tokensPerSecond, wait, place, wasLost }: Reply): string {
  const speed = tokensPerSecond ? [`${tokensPerSecond.toFixed(1)} tokens/s`] : [];
  const loss = wasLost ? ["the GPU was lost, so the model was loaded again"] : [];
  const figures = [...speed, count(tokens, "token"), `first after ${duration(wait)}`];
  return [...figures, `on ${place}`, ...loss].join(" · ");
}

/** A question, and its answer as it grows. */
export class Exchange {
  readonly #chat: HTMLElement;
  readonly #question = element("p", { className: "question" });
  readonly #text = element("p", { className: "text" });
  readonly #figures = element("span", { className: "figures" }, "Reading…");
  readonly #ending = element("span", { className: "ending" });
  readonly #answer = element(
    "div",
    { className: "answer", ariaBusy: "true" },
    this.#text,
    element("p", { className: "hint" }, this.#figures, this.#ending),
  );

  constructor(chat: HTMLElement, question: string) {
    this.#chat = chat;
    this.#question.textContent = question;
    chat.append(this.#question, this.#answer);
    chat.scrollTop = chat.scrollHeight;
  }

  get text(): string {
    return this.#text.textContent;
  }

  update(reply: Reply): void {
    this.#following(() => {
      this.#text.textContent = reply.text;
      this.#figures.textContent = figuresOf(reply);
    });
  }

  end(remark: string, failed = false): void {
    this.#following(() => {
      if (!this.text) this.#figures.remove();
      this.#ending.textContent = remark;
      this.#ending.classList.toggle("failed", failed);
      this.#answer.ariaBusy = "false";
    });
  }

  withdrawQuestion(): void {
    this.#question.remove();
  }

  /** Keeps the end in sight, unless the reader has scrolled away from it. */
  #following(change: () => void): void {
    const { scrollTop, clientHeight, scrollHeight } = this.#chat;
    change();
    if (scrollTop + clientHeight > scrollHeight - 8) this.#chat.scrollTop = this.#chat.scrollHeight;
  }
}

// The Text generation view.
import type { HubModel } from "../models/hub.ts";
import { mountPicker } from "../models/picker.ts";
import { find } from "../page/dom.ts";
import type { TaskWorker } from "../tasks/task-worker.ts";
import type { Message } from "./chat-format.ts";
import { Exchange } from "./transcript.ts";
import markup from "./view.html";
import type { GenerateTasks } from "./worker.ts";

const SMOLLM2: HubModel = {
  title: "SmolLM2 135M",
  size: "about 180 MB",
  repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
  model: "onnx/model_q4.onnx",
  files: ["tokenizer_config.json", "generation_config.json", "tokenizer.json"],
};

export function mountGenerate(section: HTMLElement): void {
  section.innerHTML = markup;
  const form = find<HTMLFormElement>(section, "form");
  const draft = find<HTMLTextAreaElement>(form, "textarea");
  const send = find<HTMLButtonElement>(form, ".send");
  const stop = find<HTMLButtonElement>(form, ".stop");
  const clear = find<HTMLButtonElement>(form, ".clear");
  const chat = find(section, ".chat");
  const setting = (name: string) => find<HTMLInputElement>(form, `[name=${name}]`).valueAsNumber;
  let worker: TaskWorker<GenerateTasks> | undefined;
  let history: Message[] = [];
  let job: AbortController | undefined;

  /** Each button keeps its place, so that a second or late tap never lands on another. */
  function showButtons(): void {
    const focused = form.querySelector<HTMLButtonElement>("button:focus-visible");
    send.disabled = !worker || Boolean(job);
    stop.disabled = !job;
    clear.disabled = Boolean(job) || !chat.hasChildNodes();
    if (focused?.disabled) draft.focus();
  }

  async function ask(content: string): Promise<void> {
    if (!worker || job || !content) return;
    job = new AbortController();
    const { signal } = job;
    const exchange = new Exchange(chat, content);
    const messages: Message[] = [...history, { role: "user", content }];
    const question = { messages, temperature: setting("temperature"), mostTokens: setting("most") };
    draft.value = "";
    showButtons();
    try {
      const isWhole = await worker.run("answer", question, signal, (it) => exchange.update(it));
      exchange.end(isWhole ? "" : "Reached the token limit.");
    } catch (error) {
      if (signal.aborted) exchange.end("Stopped.");
      else exchange.end(`Cannot answer: ${(error as Error).message.replace(/\.$/, "")}.`, true);
    }
    if (exchange.text) {
      history = [...messages, { role: "assistant", content: exchange.text }];
    } else {
      // The message is no part of the chat, so it goes back to where it can be changed.
      exchange.withdrawQuestion();
      draft.value = `${content}\n${draft.value}`.trimEnd();
    }
    job = undefined;
    showButtons();
  }

  mountPicker<GenerateTasks>(section, "generate", SMOLLM2, (loaded) => {
    worker = loaded;
    showButtons();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    ask(draft.value.trim());
  });
  draft.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Escape" && !isComposing && !section.hidden) job?.abort();
  });
  stop.addEventListener("click", () => job?.abort());
  clear.addEventListener("click", () => {
    history = [];
    chat.replaceChildren();
    showButtons();
  });
}

// The Semantic search view.
import type { HubModel } from "../models/hub.ts";
import { mountPicker } from "../models/picker.ts";
import { element, find } from "../page/dom.ts";
import { count, duration } from "../page/figures.ts";
import { Status } from "../page/status.ts";
import type { TaskWorker } from "../tasks/task-worker.ts";
import markup from "./view.html";
import type { Match, SearchTasks } from "./worker.ts";

const MINILM: HubModel = {
  title: "MiniLM",
  size: "24 MB",
  repository: "Xenova/all-MiniLM-L6-v2",
  model: "onnx/model_quantized.onnx",
  files: ["tokenizer_config.json", "tokenizer.json"],
};

function matchItem({ passage, score }: Match): HTMLElement {
  const figure = element("span", { className: "score", title: "Similarity" }, score.toFixed(2));
  const item = element("li", {}, element("span", { className: "passage" }, passage), figure);
  item.style.setProperty("--score", `${Math.max(score, 0)}`);
  return item;
}

export function mountSearch(section: HTMLElement): void {
  section.innerHTML = markup;
  const query = find<HTMLInputElement>(section, "[type=search]");
  const text = find<HTMLTextAreaElement>(section, "textarea");
  const list = find(section, ".matches");
  const status = new Status(find(section, ".searching"));
  let latest: AbortSignal | undefined;
  status.show("The best matches appear here once a model is loaded.");

  mountPicker<SearchTasks>(section, "search", MINILM, (worker) => {
    query.oninput = () => search(worker);
    text.oninput = () => search(worker);
    search(worker);
  });

  function showMatches(matches: Match[]): void {
    list.replaceChildren(...matches.map(matchItem));
    list.ariaBusy = "false";
  }

  function search(worker: TaskWorker<SearchTasks>): Promise<void> {
    return status.run("Searching", "Cannot search", async (signal, onStep) => {
      const request = { text: text.value, query: query.value.trim() };
      latest = signal;
      list.ariaBusy = "true";
      const found = await worker.run("search", request, signal, onStep).catch((error) => {
        // While the user types, the last matches stay until the next are there.
        if (signal === latest) showMatches([]);
        throw error;
      });
      showMatches(found.matches);
      if (found.passages === 0) return "Paste some text to search in.";
      const sentences = count(found.passages, "sentence");
      if (!request.query) return `Type to search ${sentences}.`;
      const loss = found.wasLost ? " The GPU was lost, so the model was loaded again." : "";
      return `Searched ${sentences} in ${duration(found.milliseconds)} on ${found.place}.${loss}`;
    });
  }
}

// The page's side of a worker that calls serve.ts.
import type { Answer, Context, Order, Tasks } from "./protocol.ts";

type ReportOf<Task extends Tasks[string]> =
  Parameters<Task>[1] extends Context<infer Report> ? Report : never;

export class TaskWorker<Served extends Tasks> {
  readonly #worker: Worker;
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  #lastId = 0;

  /** @param view The folder whose worker.ts to start. */
  constructor(view: string) {
    this.#worker = new Worker(`${view}-worker.js`, { type: "module" });
    this.#worker.onmessage = ({ data }: MessageEvent<Answer>) => this.#waiting.get(data.id)?.(data);
    this.#worker.onerror = ({ message }) => {
      this.#failAll(message ?? "the worker's script could not be loaded");
    };
  }

  /** On `signal` it rejects at once, and the task stops at its next checkpoint. */
  run<Name extends keyof Served & string>(
    task: Name,
    request: Parameters<Served[Name]>[0],
    signal: AbortSignal,
    onReport: (report: ReportOf<Served[Name]>) => void,
  ): Promise<Awaited<ReturnType<Served[Name]>>> {
    const id = ++this.#lastId;
    const cancel = () => {
      this.#worker.postMessage({ id, cancel: true } satisfies Order);
      this.#waiting.get(id)?.({ id, error: "it was cancelled" });
    };
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", cancel);
      this.#waiting.set(id, (answer) => {
        if ("report" in answer) return onReport(answer.report as never);
        this.#waiting.delete(id);
        signal.removeEventListener("abort", cancel);
        if ("error" in answer) reject(new Error(answer.error));
        else resolve(answer.result as never);
      });
      this.#worker.postMessage({ id, task, request } satisfies Order);
    });
  }

  /** Runs one task and ends, so that even a task without checkpoints can be cancelled. */
  readonly runOnce: typeof this.run = (...call) => this.run(...call).finally(() => this.end());

  /** Stops all work, and returns all of the worker's memory. */
  end(): void {
    this.#worker.terminate();
    this.#failAll("the model was closed");
  }

  #failAll(error: string): void {
    for (const [id, answer] of this.#waiting) answer({ id, error });
  }
}

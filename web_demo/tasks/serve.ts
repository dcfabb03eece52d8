// A worker's side of task-worker.ts.
import type { Answer, Context, Order, Tasks } from "./protocol.ts";

/** Unlike a timer, a message is not delayed in a hidden tab. */
function nextTurn(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

/** Runs the tasks that the page orders, one at a time. */
export function serve(tasks: Tasks): void {
  const wanted = new Set<number>();
  const answer = (message: Answer) => postMessage(message);
  let queue = Promise.resolve();

  async function run(id: number, task: string, request: unknown): Promise<void> {
    const context: Context<unknown> = {
      report: (report) => answer({ id, report }),
      async checkpoint() {
        await nextTurn();
        if (!wanted.has(id)) throw new Error("it was cancelled");
      },
    };
    try {
      await context.checkpoint();
      answer({ id, result: await tasks[task](request as never, context as never) });
    } catch (error) {
      answer({ id, error: error instanceof Error ? error.message : String(error) });
    }
    wanted.delete(id);
  }

  addEventListener("message", ({ data: order }: MessageEvent<Order>) => {
    if ("cancel" in order) {
      wanted.delete(order.id);
    } else {
      wanted.add(order.id);
      queue = queue.then(() => run(order.id, order.task, order.request));
    }
  });
}

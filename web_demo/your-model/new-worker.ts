import { TaskWorker } from "../tasks/task-worker.ts";
import type { ModelTasks } from "./worker.ts";

/** Each job has its own, so every run loads afresh and leaves no memory behind. */
export const newWorker = () => new TaskWorker<ModelTasks>("your-model");

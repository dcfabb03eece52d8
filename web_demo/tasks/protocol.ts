// What the page and a worker say to each other.

/** How far a task has come. */
export interface Step {
  text?: string;
  /** From 0 to 1, if known. */
  share?: number;
}

export interface Context<Report = Step> {
  report(report: Report): void;
  /** Lets messages in, and throws if the page has cancelled the task. */
  checkpoint(): Promise<void>;
}

export type Tasks = Record<string, (request: never, context: never) => Promise<unknown>>;

export type Order = { id: number } & ({ task: string; request: unknown } | { cancel: true });

export type Answer = { id: number } & (
  | { report: unknown }
  | { result: unknown }
  | { error: string }
);

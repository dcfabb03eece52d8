/** It has a file to itself so that the command line, which reports the number, can import it. */
export function defaultThreads(cores: number): number {
  return Math.min(Math.ceil(cores / 2), 4);
}

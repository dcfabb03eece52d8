// The files in which a model keeps its weights.
import { fileName } from "./hub.ts";

/** A file from the disk has lost its folder, so the name alone serves too. */
export function fileAt(path: string, files: File[]): File | undefined {
  const named = (name: string) => files.findLast((file) => file.name === name);
  return named(path) ?? named(fileName(path));
}

/** The `externalData` option of a session. */
export function externalData(paths: string[], files: File[]): { path: string; data: File }[] {
  return paths.map((path) => {
    const data = fileAt(path, files);
    if (!data) throw new Error(`the model keeps weights in ${path}; add that file`);
    return { path, data };
  });
}

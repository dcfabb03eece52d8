// The files from the disk that wait to be loaded. The hub keeps a model and its tokenizer in two
// folders, so they may come in several goes.
import { element, find } from "../page/dom.ts";
import { isModelName } from "./hub.ts";

const isModel = ({ name }: File) => isModelName(name);

export class HeldFiles {
  readonly #root: HTMLElement;
  readonly #onRemove: () => void;
  #files: File[] = [];

  constructor(root: HTMLElement, onRemove: () => void) {
    this.#root = root;
    this.#onRemove = onRemove;
    find(root, ".clear-files").addEventListener("click", () => {
      this.clear();
      onRemove();
    });
  }

  get files(): File[] {
    return this.#files;
  }

  get model(): File | undefined {
    return this.#files.findLast(isModel);
  }

  /** What a model cannot be loaded without. */
  get missing(): string[] {
    const missing = ["tokenizer.json", "tokenizer_config.json"].filter(
      (needed) => !this.#files.some(({ name }) => name === needed),
    );
    return this.model ? missing : ["an .onnx file", ...missing];
  }

  /** A file takes the place of one with its name, and a model that of any model. */
  add(files: File[]): void {
    const isReplaced = (old: File) =>
      files.some((file) => file.name === old.name || (isModel(file) && isModel(old)));
    this.#hold([...this.#files.filter((old) => !isReplaced(old)), ...files]);
  }

  clear(): void {
    this.#hold([]);
  }

  #hold(files: File[]): void {
    this.#files = files;
    find(this.#root, "ul").replaceChildren(...files.map((file) => this.#item(file)));
    find(this.#root, ".load").hidden = this.missing.length > 0;
    this.#root.hidden = files.length === 0;
  }

  #item(file: File): HTMLElement {
    const button = element(
      "button",
      { type: "button", className: "button small", ariaLabel: `Remove ${file.name}` },
      `× ${file.name}`,
    );
    button.addEventListener("click", () => {
      this.#hold(this.#files.filter((other) => other !== file));
      this.#onRemove();
    });
    return element("li", {}, button);
  }
}

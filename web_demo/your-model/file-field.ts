// A button that picks a file for an input, and when pressed again lets it go.
import type { Port } from "../../js/tensor-io/files.ts";
import { element } from "../page/dom.ts";
import { newWorker } from "./new-worker.ts";

export class FileField {
  readonly #input: Port;
  readonly #onChange: () => void;
  readonly #picker = element("input", { type: "file", accept: ".npy,.pb,.json", hidden: true });
  readonly #button = element("button", { type: "button", className: "button small" });
  #reading = new AbortController();
  readonly control = element("span", {}, this.#picker, this.#button);
  /** Tells the file's shape, or what is wrong with it. */
  readonly remark = element("span", { className: "remark", ariaLive: "polite" });
  file?: File;
  /** Of the file's tensor, once `read` has resolved. */
  dims?: readonly number[];
  read = Promise.resolve();

  constructor(input: Port, onChange: () => void) {
    this.#input = input;
    this.#onChange = onChange;
    this.#button.addEventListener("click", () => (this.file ? this.#use() : this.#picker.click()));
    this.#picker.addEventListener("change", () => this.#use(this.#picker.files?.[0]));
    this.#label();
  }

  #label(): void {
    const { name } = this.#input;
    const { file } = this;
    this.#button.textContent = file ? `× ${file.name}` : "Use a file";
    this.#button.ariaLabel = file ? `Remove ${file.name} from ${name}` : `Use a file for ${name}`;
  }

  #use(file?: File): void {
    this.#reading.abort();
    this.#reading = new AbortController();
    this.file = file;
    this.dims = undefined;
    this.#picker.value = "";
    this.#label();
    this.#tell("");
    if (file) this.read = this.#readShape(file, this.#reading.signal);
    this.#onChange();
  }

  async #readShape(file: File, signal: AbortSignal): Promise<void> {
    try {
      const request = { file, input: this.#input };
      this.dims = await newWorker().runOnce("shapeInFile", request, signal, () => {});
      if (this.dims) this.#tell(`The file has shape [${this.dims.join(", ")}].`);
    } catch (error) {
      if (!signal.aborted)
        this.#tell(`Cannot use ${file.name}: ${(error as Error).message}.`, true);
    }
  }

  #tell(text: string, failed = false): void {
    this.remark.textContent = text;
    this.remark.classList.toggle("failed", failed);
  }
}

// The fields that choose a model's inputs. They always show what a run would be given.
import type { Port } from "../../js/tensor-io/files.ts";
import { element } from "../page/dom.ts";
import { likelySizes, namedShape } from "./dimensions.ts";
import type { Wish } from "./feeds.ts";
import { FileField } from "./file-field.ts";
import { isTypeable, likelyValues, type Shaped } from "./likely-values.ts";
import type { Model } from "./open.ts";

type Fields = Map<string, HTMLInputElement>;

function labelled(fields: Fields, label: (name: string) => string): HTMLElement[] {
  return Array.from(fields, ([name, field]) =>
    element("label", { className: "field inline" }, element("span", {}, label(name)), field),
  );
}

function textField(properties: Partial<HTMLInputElement> = {}): HTMLInputElement {
  return element("input", { type: "text", spellcheck: false, ...properties });
}

/** What sampleInput makes up. */
function madeUp(input: Port): string {
  if (!input.isTensor || input.type === "string") return "";
  return input.type.includes("float") ? "0 to 1" : "1";
}

export class InputForm {
  readonly #inputs: Port[];
  /** By the names of dimensions.ts. The other maps are by input. */
  readonly #sizes: Fields = new Map();
  readonly #shapes: Fields = new Map();
  readonly #values: Fields = new Map();
  readonly files = new Map<string, FileField>();

  /** @param onChange It is called when the user changes what a run would be given. */
  constructor(root: HTMLElement, { info }: Model, onChange: () => void) {
    this.#inputs = info.inputs;
    const changed = () => {
      onChange();
      this.#refresh();
      // That refreshes once more, when the shape of a new file is known.
      this.wishes();
    };
    for (const [name, size] of likelySizes(info.inputs)) {
      const value = `${size}`;
      this.#sizes.set(name, element("input", { type: "number", min: "0", required: true, value }));
    }
    for (const input of info.inputs) {
      const { name } = input;
      this.files.set(name, new FileField(input, changed));
      if (isTypeable(input)) this.#values.set(name, textField());
      if (!(input.isTensor && input.shapeIsUnknown)) continue;
      const title = "Sizes with commas between them, or nothing for a scalar";
      this.#shapes.set(name, textField({ value: "1", pattern: String.raw`[\d\s,\[\]]*`, title }));
    }
    root.oninput = changed;
    root.replaceChildren(
      ...labelled(this.#sizes, (name) => name),
      ...labelled(this.#shapes, (name) => `Shape of ${name}`),
      ...labelled(this.#values, (name) => `Values of ${name}`),
    );
    this.#refresh();
  }

  /** It waits for the files that are being read, whose shapes set the dimensions they share. */
  async wishes(): Promise<Wish[]> {
    await Promise.all(Array.from(this.files.values(), ({ read }) => read));
    return this.#refresh();
  }

  #dimsOf(input: Port): readonly number[] {
    const typed = this.#shapes.get(input.name)?.value;
    if (typed !== undefined) return (typed.match(/\d+/g) ?? []).map(Number);
    const sizeOf = (name: string) => this.#sizes.get(name)?.valueAsNumber || 0;
    return namedShape(input).map((dim) => (typeof dim === "number" ? dim : sizeOf(dim)));
  }

  /** A field that a file decides shows the file's size, and cannot be changed. */
  #followFiles(): void {
    const decided = new Map<HTMLInputElement | undefined, string>();
    for (const input of this.#inputs) {
      const dims = this.files.get(input.name)?.dims;
      if (!dims) continue;
      decided.set(this.#shapes.get(input.name), dims.join(", "));
      const shape = namedShape(input);
      if (shape.length !== dims.length) continue;
      for (const [axis, dim] of shape.entries()) {
        if (typeof dim === "string") decided.set(this.#sizes.get(dim), `${dims[axis]}`);
      }
    }
    for (const field of [...this.#sizes.values(), ...this.#shapes.values()]) {
      const value = decided.get(field);
      field.disabled = value !== undefined;
      if (value !== undefined) field.value = value;
    }
  }

  #refresh(): Wish[] {
    this.#followFiles();
    const all = this.#inputs.map((input): Shaped => ({ input, dims: this.#dimsOf(input) }));
    return all.map((shaped) => {
      const { input } = shaped;
      const { file } = this.files.get(input.name) as FileField;
      const field = this.#values.get(input.name);
      if (!field) return { ...shaped, file, values: "" };
      const likely = likelyValues(shaped, all).join(", ");
      field.disabled = file !== undefined;
      field.placeholder = file?.name ?? (likely || madeUp(input));
      if (file) field.value = "";
      return { ...shaped, file, values: field.value.trim() || likely };
    });
  }
}

// What a model holds, and the form that chooses its inputs.
import { declaredType, type Port } from "../../js/tensor-io/files.ts";
import { fileAt } from "../models/external-data.ts";
import { element, fillTable, find } from "../page/dom.ts";
import { count, size } from "../page/figures.ts";
import { likelySize, openDimensions } from "./dimensions.ts";
import type { Choices } from "./feeds.ts";
import type { Model } from "./open.ts";

/** With spaces, at which a line can break. */
function typeOf(port: Port): string {
  return declaredType(port).replaceAll(",", ", ");
}

function missingPaths({ info, others }: Model): string[] {
  return info.externalData.filter((path) => !fileAt(path, others));
}

function factsOf({ info }: Model): string {
  const nodes = info.operators.reduce((sum, operator) => sum + operator.count, 0);
  return [
    `${size(info.weightBytes)} of weights`,
    count(nodes, "node"),
    ...Object.entries(info.opsets).map(([domain, version]) => `${domain} ${version}`),
    ...(info.producer ? [`made by ${info.producer}`] : []),
  ].join(" · ");
}

function operatorItem({ op, count, supported }: Model["info"]["operators"][number]): HTMLElement {
  const number = element("span", { className: "hint" }, `${count}`);
  return element("li", { className: supported ? "" : "failed" }, `${op} `, number);
}

export class Summary {
  readonly #root: HTMLElement;
  #sizes = new Map<string, HTMLInputElement>();
  #files = new Map<string, File>();

  constructor(root: HTMLElement) {
    this.#root = root;
  }

  get choices(): Choices {
    const sizes = new Map([...this.#sizes].map(([name, field]) => [name, field.valueAsNumber]));
    return { sizes, files: this.#files };
  }

  show(model: Model): void {
    const { inputs, outputs, operators } = model.info;
    const part = (selector: string) => find(this.#root, selector);
    this.#sizes = new Map();
    this.#files = new Map();
    part(".name").textContent = model.file.name;
    part(".facts").textContent = factsOf(model);
    fillTable(
      part(".inputs"),
      inputs.map((input) => [input.name, typeOf(input), this.#fileField(input)]),
    );
    fillTable(
      part(".declared-outputs"),
      outputs.map((output) => [output.name, typeOf(output)]),
    );
    const byCount = operators.toSorted((a, b) => +a.supported - +b.supported || b.count - a.count);
    part(".operators").replaceChildren(...byCount.map(operatorItem));
    part(".sizes").replaceChildren(...openDimensions(inputs).map((name) => this.#sizeField(name)));
    this.showObstacles(model);
    this.#root.hidden = false;
  }

  /** What keeps the model from running. */
  showObstacles(model: Model): void {
    const { unsupported } = model.info;
    const obstacles = [
      ...(unsupported.length > 0 ? [`onnxlet does not support ${unsupported.join(", ")}.`] : []),
      ...missingPaths(model).map((path) => `Weights are in ${path}: drop or choose that file too.`),
    ];
    const items = obstacles.map((obstacle) => element("li", {}, obstacle));
    find(this.#root, ".obstacles").replaceChildren(...items);
    find<HTMLFieldSetElement>(this.#root, "fieldset").disabled = obstacles.length > 0;
  }

  #sizeField(name: string): HTMLElement {
    const value = `${likelySize(name)}`;
    const field = element("input", { type: "number", min: "0", required: true, value });
    this.#sizes.set(name, field);
    return element("label", { className: "field inline" }, name, field);
  }

  /** A button that picks a file for an input, and when pressed again lets it go. */
  #fileField({ name }: Port): HTMLElement {
    const picker = element("input", { type: "file", accept: ".npy,.pb,.json", hidden: true });
    const button = element("button", { type: "button", className: "button small" });
    const use = (file?: File) => {
      if (file) this.#files.set(name, file);
      else this.#files.delete(name);
      button.textContent = file ? `${file.name} ×` : "Use a file";
      button.ariaLabel = file ? `Remove ${file.name} from ${name}` : `Use a file for ${name}`;
      picker.value = "";
    };
    button.addEventListener("click", () => (this.#files.has(name) ? use() : picker.click()));
    picker.addEventListener("change", () => use(picker.files?.[0]));
    use();
    return element("span", {}, picker, button);
  }
}

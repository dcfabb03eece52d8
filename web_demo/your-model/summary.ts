// What a model holds, and the form that chooses its inputs.
import { declaredType, type Port } from "../../js/tensor-io/files.ts";
import { fileAt } from "../models/external-data.ts";
import { element, fillTable, find } from "../page/dom.ts";
import { count, size } from "../page/figures.ts";
import type { FileField } from "./file-field.ts";
import type { Model } from "./open.ts";

/** With spaces, at which a line can break. */
function typeOf(port: Port): string {
  return declaredType(port).replace(/,(?! )/g, ", ");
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

  constructor(root: HTMLElement) {
    this.#root = root;
  }

  show(model: Model, files: Map<string, FileField>): void {
    const { inputs, outputs, operators } = model.info;
    const part = (selector: string) => find(this.#root, selector);
    part(".name").textContent = model.file.name;
    part(".facts").textContent = factsOf(model);
    fillTable(
      part(".inputs"),
      inputs.map((input) => {
        const { control, remark } = files.get(input.name) as FileField;
        return [input.name, element("span", {}, typeOf(input), remark), control];
      }),
    );
    fillTable(
      part(".declared-outputs"),
      outputs.map((output) => [output.name, typeOf(output)]),
    );
    const byCount = operators.toSorted((a, b) => +a.supported - +b.supported || b.count - a.count);
    part(".operators").replaceChildren(...byCount.map(operatorItem));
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
}

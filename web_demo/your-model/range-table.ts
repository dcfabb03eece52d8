// Shows what ranges.ts has found.
import { element, fillTable, find } from "../page/dom.ts";
import type { Range, Ranges } from "./ranges.ts";

const figure = (number: number) => Number(number.toPrecision(4));

function rowOf({ name, modelOp, min, max, nans, infinities }: Range): (Node | string)[] {
  const parts = [
    modelOp,
    Number.isNaN(min) ? "no finite numbers" : `${figure(min)} to ${figure(max)}`,
    ...(nans > 0 ? [`${nans.toLocaleString("en")} NaN`] : []),
    ...(infinities > 0 ? [`${infinities.toLocaleString("en")} infinite`] : []),
  ];
  return [name, element("span", { className: nans > 0 ? "failed" : "" }, parts.join(" · "))];
}

export function showRanges(root: HTMLElement, ranges: Ranges): void {
  const { nodes, isAsWritten, firstNaN, firstInfinity } = ranges;
  const findings = [
    firstNaN ? `The first NaN comes from ${firstNaN}.` : "No node gives a NaN.",
    ...(firstInfinity ? [`The first infinity comes from ${firstInfinity}.`] : []),
  ];
  const origins = find(root, ".origins");
  origins.textContent = findings.join(" ");
  // An infinity need not be a fault: attention masks hold them on purpose.
  origins.classList.toggle("failed", Boolean(firstNaN));
  find(root, "summary").textContent =
    `The range of each node, ${isAsWritten ? "as the model has them" : "after optimization"}`;
  fillTable(find(root, ".ranges"), nodes.map(rowOf));
}

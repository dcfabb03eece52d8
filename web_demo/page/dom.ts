/** The element that `selector` finds under `root`, which the markup must have. */
export function find<T extends HTMLElement>(root: ParentNode, selector: string): T {
  const element = root.querySelector<T>(selector);
  if (!element) throw new Error(`the page has no ${selector}`);
  return element;
}

/** A new element. Strings among `children` are text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

/** Fills the body of a table. Each row's first cell is its heading. */
export function fillTable(table: HTMLElement, rows: (Node | string)[][]): void {
  const row = ([heading, ...cells]: (Node | string)[]) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, heading),
      ...cells.map((cell) => element("td", {}, cell)),
    );
  find(table, "tbody").replaceChildren(...rows.map(row));
}

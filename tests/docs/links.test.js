// The links between the project's pages, and from them to its files.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { root } from "../../tools/setup/shell.js";

/** Folders of packages and of build output, whose pages are not the project's. */
const FOREIGN = /^(\..*|node_modules|build|dist)$/;

function pagesIn(folder) {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return FOREIGN.test(entry.name) ? [] : pagesIn(path);
    return path.endsWith(".md") ? [path] : [];
  });
}

const textOf = (page) => readFileSync(join(root, page), "utf8").replace(/^```.*?^```/gms, "");

/** As GitHub makes them from the headings. */
function anchorsOf(text) {
  return Array.from(text.matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function relativeLinksOf(text) {
  const links = text.replace(/`[^`]*`/g, "").matchAll(/\]\(([^)\s]+)/g);
  return Array.from(links, ([, link]) => link).filter((link) => !URL.canParse(link));
}

function resolves(page, link) {
  const [file, anchor] = link.split("#");
  const target = file ? join(dirname(page), file) : page;
  return existsSync(join(root, target)) && (!anchor || anchorsOf(textOf(target)).includes(anchor));
}

test("every relative link leads to a file, and to a heading if it names one", () => {
  const links = pagesIn(".").flatMap((page) =>
    relativeLinksOf(textOf(page)).map((link) => ({ page, link })),
  );
  assert.notEqual(links.length, 0);
  assert.deepEqual(
    links.filter(({ page, link }) => !resolves(page, link)),
    [],
  );
});

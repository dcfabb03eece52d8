// The packed tarball, and projects outside the checkout that have installed it.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { cached, root, setUp, sha256 } from "../../../tools/setup/shell.js";

/** The last build's tarball, as a dependency. All tests share it until the package changes. */
export function tarball() {
  const built = readdirSync(join(root, "dist"), { recursive: true }).map((name) => `dist/${name}`);
  const digests = ["package.json", ...built.sort()]
    .map((file) => join(root, file))
    .filter((path) => statSync(path).isFile())
    .map((path) => sha256(readFileSync(path)));
  const folder = cached("tarballs/onnxlet", digests.join(), (folder) => {
    mkdirSync(folder);
    setUp("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", folder]);
  });
  return `file:${join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".tgz")),
  )}`;
}

/**
 * A fresh copy of a folder of tests/full, with its locked packages and with `additions` to its
 * package.json. It is in the cache, where its node_modules last from one run to the next.
 */
export function project(source, additions = { devDependencies: { onnxlet: tarball() } }) {
  const original = join(root, "tests/full", source);
  const name = `projects/${source.replaceAll("/", "-")}`;
  const folder = cached(name, original + Object.keys(additions), mkdirSync);
  for (const entry of readdirSync(folder)) {
    if (!["node_modules", ".complete"].includes(entry))
      rmSync(join(folder, entry), { recursive: true });
  }
  cpSync(original, folder, { recursive: true });
  const path = (file) => join(folder, file);
  const manifest = JSON.stringify({
    ...JSON.parse(readFileSync(path("package.json"))),
    ...additions,
  });
  writeFileSync(path("package.json"), manifest);

  const stamp = path("node_modules/.installed");
  const recipe = sha256(manifest + readFileSync(path("package-lock.json")));
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== recipe) {
    setUp("npm", ["install", "--ignore-scripts", "--include=dev", "--prefer-offline"], {
      cwd: folder,
    });
    writeFileSync(stamp, recipe);
  }
  return folder;
}

// The C++ libraries that are built from source.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cached, output, setUp, sha256, stop } from "./shell.js";

/**
 * Debian's source package holds the same tarball. The system's own apt lists stay untouched.
 * @param {string} name
 * @param {string} folder
 */
function downloadFromDebian(name, folder) {
  const parts = join(folder, "sources");
  const lists = join(folder, "lists");
  mkdirSync(parts);
  mkdirSync(join(lists, "partial"), { recursive: true });
  const systemParts = "/etc/apt/sources.list.d";
  const files = readdirSync(systemParts).map((name) => join(systemParts, name));
  for (const [index, file] of ["/etc/apt/sources.list", ...files].filter(existsSync).entries()) {
    const text = readFileSync(file, "utf8").replace(
      /^(Types: *)?deb\b(?!-src).*?( |$)/gm,
      "$1deb-src$2",
    );
    writeFileSync(join(parts, `${index}.${file.split(".").at(-1)}`), text);
  }
  const options = [
    "Dir::Etc::sourcelist=/dev/null",
    `Dir::Etc::sourceparts=${parts}`,
    `Dir::State::Lists=${lists}`,
    `Dir::Cache=${folder}`,
  ].flatMap((option) => ["-o", option]);
  output("apt-get", [...options, "update"]);
  output("apt-get", [...options, "source", "--download-only", name], { cwd: folder });
}

/**
 * @param {{ name: string, version: string, address: string, checksum: string }} release
 * @returns {string} The unpacked tarball.
 */
function sourceTree({ name, version, address, checksum }) {
  return cached(name, checksum, (folder) => {
    const downloads = join(folder, "downloads");
    const tarball = join(downloads, `${name}_${version}.orig.tar.gz`);
    mkdirSync(downloads, { recursive: true });
    output("curl", ["--fail", "--location", "--connect-timeout", "10", "-o", tarball, address]);
    if (!existsSync(tarball) && existsSync("/etc/apt/sources.list.d"))
      downloadFromDebian(name, downloads);
    if (!existsSync(tarball)) stop(`cannot download ${address}`);
    if (sha256(readFileSync(tarball)) !== checksum) stop(`${tarball} has the wrong checksum`);
    setUp("tar", ["-xzf", tarball, "-C", folder, "--strip-components=1"]);
    rmSync(downloads, { recursive: true });
  });
}

/**
 * 3.21 is the last line that does not need Abseil.
 * @returns {string}
 */
export function protobufSource() {
  return sourceTree({
    name: "protobuf",
    version: "3.21.12",
    address: "https://github.com/protocolbuffers/protobuf/archive/refs/tags/v3.21.12.tar.gz",
    checksum: "930c2c3b5ecc6c9c12615cf5ad93f1cd6e12d0aba862b572e076259970ac3a53",
  });
}

/** @returns {string} */
export function googletestSource() {
  const tree = sourceTree({
    name: "googletest",
    version: "1.12.1",
    address: "https://github.com/google/googletest/archive/refs/tags/release-1.12.1.tar.gz",
    checksum: "81964fe578e9bd7c94dfdb09c8e4d6e6759e19967e397dbea48d1c10e45d0df2",
  });
  return join(tree, "googletest");
}

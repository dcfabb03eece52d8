// The source of protobuf 3.21.12, the last line that does not need Abseil.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cached, output, setUp, sha256, stop } from "./shell.js";

const ADDRESS = "https://github.com/protocolbuffers/protobuf/archive/refs/tags/v3.21.12.tar.gz";
const SHA256 = "930c2c3b5ecc6c9c12615cf5ad93f1cd6e12d0aba862b572e076259970ac3a53";

/**
 * Debian's source package holds the same tarball. The system's own apt lists stay untouched.
 * @param {string} folder
 */
function downloadFromDebian(folder) {
  const parts = join(folder, "sources");
  const lists = join(folder, "lists");
  mkdirSync(parts);
  mkdirSync(join(lists, "partial"), { recursive: true });
  const systemParts = "/etc/apt/sources.list.d";
  const files = readdirSync(systemParts).map((name) => join(systemParts, name));
  for (const [index, file] of ["/etc/apt/sources.list", ...files].filter(existsSync).entries()) {
    const text = readFileSync(file, "utf8").replace(/^(Types: *)?deb\b(?!-src).*?( |$)/gm, "$1deb-src$2");
    writeFileSync(join(parts, `${index}.${file.split(".").at(-1)}`), text);
  }
  const options = [
    "Dir::Etc::sourcelist=/dev/null",
    `Dir::Etc::sourceparts=${parts}`,
    `Dir::State::Lists=${lists}`,
    `Dir::Cache=${folder}`,
  ].flatMap((option) => ["-o", option]);
  output("apt-get", [...options, "update"]);
  output("apt-get", [...options, "source", "--download-only", "protobuf"], { cwd: folder });
}

/** @returns {string} The folder with protobuf's CMakeLists.txt. */
export function protobufSource() {
  return cached("protobuf", SHA256, (folder) => {
    const downloads = join(folder, "downloads");
    const tarball = join(downloads, "protobuf_3.21.12.orig.tar.gz");
    mkdirSync(downloads, { recursive: true });
    output("curl", ["--fail", "--location", "--connect-timeout", "10", "-o", tarball, ADDRESS]);
    if (!existsSync(tarball) && existsSync("/etc/apt/sources.list.d")) downloadFromDebian(downloads);
    if (!existsSync(tarball)) stop(`cannot download ${ADDRESS}`);
    if (sha256(readFileSync(tarball)) !== SHA256) stop(`${tarball} has the wrong checksum`);
    setUp("tar", ["-xzf", tarball, "-C", folder, "--strip-components=1"]);
    rmSync(downloads, { recursive: true });
  });
}

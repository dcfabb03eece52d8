import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { buildForNode } from "../../../tools/demo/bundle.js";
import { root } from "../../../tools/setup/shell.js";
import { assertQuarters, BLUE, GREEN, quarters, RED, sharp, YELLOW } from "./pictures.js";

const command = await buildForNode("command");
const folder = mkdtempSync(join(tmpdir(), "onnxlet-"));
const inFolder = (name) => join(folder, name);
after(() => rmSync(folder, { recursive: true }));

/** The command as npm runs it for a user in `folder`, without the set-up. */
function upscale(...args) {
  const options = { cwd: root, env: { ...process.env, INIT_CWD: folder }, encoding: "utf8" };
  return spawnSync(process.execPath, [command, ...args], options);
}

function npmStart(...args) {
  const options = { cwd: folder, encoding: "utf8" };
  const { status, stdout, stderr } = spawnSync(
    "npm",
    ["--prefix", root, "start", "--", ...args],
    options,
  );
  assert.equal(status, 0, stderr);
  return stdout;
}

function assertFails({ status, stdout, stderr }, message) {
  assert.deepEqual({ status, stdout }, { status: 1, stdout: "" });
  assert.match(stderr, /^onnxlet: .*\n$/);
  assert.match(stderr, message);
}

test("npm start upscales the sample, and says where it is and how long it took", async () => {
  const result = join(root, "upscaled", "sample-2x.png");
  rmSync(result, { force: true });
  const said = npmStart();
  assert.ok(said.includes(`Wrote ${result} `), said);
  assert.match(said, /from 300×200 to 600×400 in \d+\.\d\d s/);
  const { width, height, hasAlpha } = await sharp(result).metadata();
  assert.deepEqual([width, height, hasAlpha], [600, 400, false]);
});

test("npm start takes paths from where the user is", async () => {
  await quarters().toFile(inFolder("my [phötö].png"));
  npmStart("my [phötö].png", "--output", "new/big.png");
  await assertQuarters(inFolder("new/big.png"), [128, 64], [RED, GREEN, BLUE, YELLOW]);
});

const GREYS = [0, 80, 160, 255].map((level) => [level, level, level, 255]);
const SEE_THROUGH = [RED, [0, 0, 0, 0], [60, 90, 170, 128], YELLOW];
const ONE_PIXEL = { left: 0, top: 0, width: 1, height: 1 };

const AWKWARD = {
  "EXIF rotation": {
    image: quarters().withMetadata({ orientation: 6 }).jpeg({ quality: 100 }),
    size: [64, 128],
    colours: [BLUE, RED, YELLOW, GREEN],
    tolerance: 3,
  },
  transparency: { image: quarters(SEE_THROUGH).png(), colours: SEE_THROUGH },
  grey: { image: quarters(GREYS).removeAlpha().toColourspace("b-w").png(), colours: GREYS },
  "grey with alpha": { image: quarters(GREYS).toColourspace("b-w").png(), colours: GREYS },
  "16-bit colour": { image: quarters().toColourspace("rgb16").png() },
  "16-bit grey": { image: quarters(GREYS).toColourspace("grey16").png(), colours: GREYS },
  // Inks only come near these colours.
  CMYK: { image: quarters().removeAlpha().toColourspace("cmyk").jpeg(), tolerance: 24 },
  "a Display P3 profile": { image: quarters().withIccProfile("p3").png(), tolerance: 2 },
  "a palette": { image: quarters(SEE_THROUGH).png({ palette: true }), colours: SEE_THROUGH },
  "one pixel": {
    image: quarters().extract(ONE_PIXEL).png(),
    size: [2, 2],
    colours: [RED, RED, RED, RED],
  },
  "several tiles": {
    image: quarters().resize(450, 225).webp({ lossless: true }),
    size: [900, 450],
  },
};

for (const [kind, { image, size, colours, tolerance }] of Object.entries(AWKWARD)) {
  test(`a picture with ${kind} keeps its look`, async () => {
    writeFileSync(inFolder(kind), await image.toBuffer());
    const { status, stderr } = upscale(kind, "-o", `${kind}.png`);
    assert.equal(status, 0, stderr);
    const expected = colours ?? [RED, GREEN, BLUE, YELLOW];
    await assertQuarters(inFolder(`${kind}.png`), size ?? [128, 64], expected, tolerance);
  });
}

test("the original is never overwritten, under any name", async () => {
  const bytes = await quarters().png().toBuffer();
  writeFileSync(inFolder("original.png"), bytes);
  symlinkSync("original.png", inFolder("link.png"));
  for (const output of ["original.png", "link.png"]) {
    assertFails(upscale("original.png", "-o", output), /would overwrite the original/);
  }
  assert.deepEqual(readFileSync(inFolder("original.png")), bytes);
});

test("a file that is no picture gives one plain message, and no result", () => {
  const sample = readFileSync(join(root, "web_demo/assets/sample.png"));
  writeFileSync(inFolder("empty.png"), "");
  writeFileSync(inFolder("notes.jpg"), "Some notes");
  writeFileSync(inFolder("cut.png"), sample.subarray(0, 5000));
  for (const [name, message] of [
    ["missing.jpg", /missing\.jpg: no such file/],
    [".", /directory/],
    ["empty.png", /empty\.png: the file is empty/],
    ["notes.jpg", /notes\.jpg: it is not a JPEG/],
    ["cut.png", /cut\.png: the picture cannot be decoded/],
    ["two\nlines.png", /two.lines\.png/],
  ]) {
    assertFails(upscale(name, "-o", "none.png"), message);
  }
  assert.ok(!existsSync(inFolder("none.png")));
});

test("a picture over the limit is refused", () => {
  const poster = '<svg xmlns="http://www.w3.org/2000/svg" width="9000" height="8000"/>';
  writeFileSync(inFolder("poster.svg"), poster);
  assertFails(upscale("poster.svg"), /9000×8000 is over the limit of 64 megapixels/);
});

test("wrong arguments give one plain message", () => {
  assertFails(upscale("a.png", "b.png"), /give one picture/);
  assertFails(upscale("--scale", "4"), /--scale/);
  assertFails(upscale("-o", "result.jpg"), /must end in \.png/);
});

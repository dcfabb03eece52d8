// Each view at 320 px, with names and text that are hard to fit.
import assert from "node:assert/strict";
import { test } from "node:test";
import { model, node } from "../../support/index.js";
import { quarters } from "./pictures.js";
import { file, openView, outcome, PHONE } from "./site.js";
import { decoderFiles, encoderFiles } from "./tiny-models.js";
import { choose, run, useFile } from "./your-model.js";

const LONG = "W".repeat(90);

/** Nothing reaches past the screen or its card, or is cut off, but in the code, which scrolls. */
async function assertFits(page) {
  const misfits = await page.evaluate((width) => {
    const isMisfit = (element) => {
      if (!element.checkVisibility() || element.closest("pre, svg, .comparison")) return false;
      const { left, right } = element.getBoundingClientRect();
      const card = element.parentElement.closest(".card")?.getBoundingClientRect();
      const isShortened = getComputedStyle(element).textOverflow === "ellipsis";
      const isCut = element.scrollWidth > element.clientWidth + 1 && !element.matches("input");
      return left < 0 || right > (card?.right ?? width) || (isCut && !isShortened);
    };
    const all = [...document.querySelectorAll("body *")];
    return all.filter(isMisfit).map((element) => element.outerHTML.slice(0, 60));
  }, PHONE.viewport.width);
  assert.deepEqual(misfits, []);
}

test("upscaling fits", async (t) => {
  const page = await openView(t, "upscale", undefined, PHONE);
  const picture = file(`${LONG}.png`, await quarters().png().toBuffer());
  await page.locator("[type=file]").setInputFiles(picture);
  assert.match(await outcome(page), /^Upscaled W/);
  await assertFits(page);
});

test("your model fits, and the names of nodes keep their ends clear of their times", async (t) => {
  const names = [
    `/${LONG}/first`,
    `/${"编码器".repeat(30)}/second`,
    `/${"model/".repeat(40)}third`,
  ];
  const bytes = model({
    opset: 17,
    inputs: { [LONG]: `float32[${LONG},2]`, [`n${LONG}`]: "int64[]" },
    nodes: [
      node("Softmax", [LONG], "a", {}, { name: names[0] }),
      node("CumSum", ["a", `n${LONG}`], "b", {}, { name: names[1] }),
      node("Hardmax", "b", [`y${LONG}`], {}, { name: names[2] }),
    ],
    outputs: { [`y${LONG}`]: "float32[?,2]" },
  });
  const page = await openView(t, "your-model", undefined, PHONE);
  await assertFits(page);
  await choose(page, file(`${LONG}.onnx`, bytes));
  await useFile(page, file(`${LONG}.json`, "[[1, 2]]"));
  assert.match(await run(page, "Race onnxruntime-web"), /^Timed/);
  await page.getByText("The range of each node").click();
  await assertFits(page);
  const texts = await page.locator(".by-node text").evaluateAll((all) =>
    all.map((text) => {
      const { left, right } = text.getBoundingClientRect();
      return { left, right, shown: text.firstChild.textContent };
    }),
  );
  const [labels, figures] = [texts.slice(0, 3), texts.slice(3)];
  assert.ok(labels.every(({ right }, at) => right < figures[at].left));
  const ends = labels.map(({ shown }) => shown.match(/^\/.*…(?:.*\/)(\w+)$/)?.[1]);
  assert.deepEqual(ends.sort(), ["first", "second", "third"]);
});

async function load(page, [model, ...tokenizer]) {
  await page.locator("[type=file]").setInputFiles({ ...model, name: `${LONG}.onnx` });
  await assertFits(page);
  await page.locator("[type=file]").setInputFiles(tokenizer);
  assert.equal(await outcome(page, ".picker"), "Ready.");
}

test("search fits", async (t) => {
  const page = await openView(t, "search", undefined, PHONE);
  await load(page, encoderFiles);
  await page.locator("textarea").fill(`The cat ${LONG}.`);
  assert.match(await outcome(page, ".searching"), /^Searched 1 sentence/);
  await assertFits(page);
});

test("the chat fits", async (t) => {
  const page = await openView(t, "generate", undefined, PHONE);
  await load(page, decoderFiles);
  await page.getByLabel("Your message").fill(LONG);
  await page.getByRole("button", { name: "Send" }).tap();
  await page.locator(".answer[aria-busy=false]").waitFor();
  await assertFits(page);
});

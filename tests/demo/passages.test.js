// How the search view splits a text.
import assert from "node:assert/strict";
import { test } from "node:test";
import { importDemo } from "./import.js";

const { passagesOf } = await importDemo("search/passages");

const PROSE = {
  titles: ["Dr. Smith met Mrs. Jones and Prof. He at St. Mary's.", "Sgt. Pepper stayed home."],
  initials: ["J. R. R. Tolkien wrote to C. S. Lewis.", "J.-P. Sartre and J. A. Smith did not."],
  "dotted forms": ["The U.S. Senate meets at 9 a.m. Monday.", "She has a Ph.D. in law."],
  "an abbreviation at the end": ["He moved to the U.S.", "She works at Acme Inc.", "They write."],
  references: ["See Fig. 3, No. 5 and pp. 10-12, e.g. The Raven.", "Roe v. Wade is older."],
  "short last words": ["It took 5 ms.", "Nobody said no.", "Ask Ann.", "Bob ran 3 km.", "Jo won."],
  numbers: ["It costs 3.50 at example.com.", "She scored 12.", "Nobody else did."],
  quotations: ['"Why?" she asked.', 'He said "Stop."', "Nobody moved!"],
  "lower case": ["dr. smith is in.", "the cat sleeps, e.g. on a mat.", "the train leaves."],
  German: ["Hr. Müller kam am 3. Oktober, z. B. mit dem Zug.", "Danach ging er."],
  French: ["M. Dupont et Mme. Curie sont là.", "Élise arrive."],
  Russian: ["А. С. Пушкин жил в г. Москве на ул. Арбат.", "Проф. Иванов это знает."],
  Greek: ["Ο κ. Παπαδόπουλος ήρθε.", "Μετά έφυγε."],
  Arabic: ["وصل د. أحمد اليوم.", "هل رأيته؟", "نعم."],
  Hindi: ["डॉ. शर्मा आए।", "वे चले गए।"],
};
for (const [kind, sentences] of Object.entries(PROSE)) {
  test(`sentences stay whole: ${kind}`, () => {
    assert.deepEqual(passagesOf(sentences.join(" ")), sentences);
  });
}

const LISTS = {
  "short items": ["milk", "eggs", "rye bread"],
  "long items in lower case": [
    "buy milk and eggs from the corner shop on the way home",
    "call the dentist about the appointment on Monday morning",
    "book the night train to Vienna for the whole family",
  ],
  "a heading, items and a sentence": [
    "These are the things that we still have to do this week:",
    "buy milk and eggs from the corner shop on the way home",
    "call the dentist about the appointment on Monday morning",
    "That is all that I can think of for the time being.",
  ],
  "items with capitals": [
    "The cat sleeps on the radiator all day",
    "The bank raised its rates again",
  ],
  "only the first with a capital": [
    "Buy milk and eggs at the shop",
    "call the dentist about Monday",
  ],
  marks: ["- buy milk and eggs from the corner shop", "- call the dentist about Monday."],
  numbers: ["1. Open the door of the garden shed", "2. Take out the bicycle.", "a) and pump it up"],
  Russian: ["купить молоко и яйца в магазине у дома", "позвонить врачу насчёт понедельника"],
};
for (const [kind, items] of Object.entries(LISTS)) {
  test(`items stay apart: ${kind}`, () => {
    assert.deepEqual(passagesOf(items.join("\n")), items);
  });
}

const STORY = [
  "On the first Monday of March 1984 the committee asked Dr. Maria Keller of the U.S. Geological " +
    "Survey whether the river (which had flooded twice) would rise again.",
  "She said that it would, and that the people of New Orleans should prepare for 30 days of rain.",
  "Nobody listened.",
];

test("wrapped lines are joined, at any width and under a heading", () => {
  for (let width = 30; width <= 100; width++) {
    const lines = STORY.join(" ").match(new RegExp(`\\S.{0,${width - 1}}(?= |$)`, "g"));
    assert.deepEqual(
      passagesOf(["Floods", ...lines].join("\r\n")),
      ["Floods", ...STORY],
      `${width}`,
    );
    assert.deepEqual(passagesOf(lines.map((line) => `> ${line}`).join("\n")), STORY, `${width}`);
  }
});

test("a wrapped item, a hyphen and a script without spaces are joined as written", () => {
  assert.deepEqual(passagesOf("- call the dentist about the visit on\n  the first day\n- rest"), [
    "- call the dentist about the visit on the first day",
    "- rest",
  ]);
  assert.deepEqual(passagesOf("The speaker of the day was a well-\nknown judge."), [
    "The speaker of the day was a well-known judge.",
  ]);
  assert.deepEqual(passagesOf("今天早上委员会开会讨论了明年的\n预算和计划。大家都同意。"), [
    "今天早上委员会开会讨论了明年的预算和计划。",
    "大家都同意。",
  ]);
});

test("repeats, rules and blank text give no passages of their own", () => {
  assert.deepEqual(passagesOf("Yes.\n\n---\n\nYes."), ["Yes."]);
  assert.deepEqual(passagesOf(" \n"), []);
});

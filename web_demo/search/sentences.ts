// Splits a paragraph into sentences. Intl.Segmenter alone ends one at every abbreviation.

const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });

const anyOf = (words: string) => words.trim().split(/\s+/).join("|");

/** Abbreviations that something always follows. */
const LEADING = new RegExp(
  `^(${anyOf(String.raw`
    mr mrs ms dr prof rev hon gen col capt lt sgt sen gov pres messrs mme mlle sra srta dra dott
    sig ing hr vs cf viz e\.g i\.e bzw vgl проф акад ул св тов डॉ प्रो
  `)})$`,
  "iu",
);

/** Abbreviations that may end a sentence too. A short word without a vowel is one. */
const ABBREVIATION = new RegExp(
  `^(${anyOf(String.raw`
    \p{L}\p{M}* (\p{L}{1,2}\.)+\p{L}{1,2} (\p{L}\.-)+\p{L} [B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3}
    Co Inc Corp Bros Dept Univ Ave Av Rep Fig Eq Vol Sec Abb al approx ca etc
    usw Jan Feb Apr Aug Sept? Oct Nov Dec гг им рис стр см др
  `)})$`,
  "u",
);

/** Abbreviations before a number. */
const NUMBERING = /^(nos?|pp|vol|fig|art|ch|sec|op|tel)$/i;

/** Words that begin sentences, and are seldom names. */
const OPENER = new RegExp(
  `^\\P{L}?(${anyOf(`
    A An The This That These Those There Here I We You He She It They My Our Your His Her Its Their
    And But So Yet Then Now If When While After Before In On At For As What Who Why How However
    Der Die Das Er Sie Es Wir Ich Il Elle Nous Je Он Она Они Мы Это
  `)})(?![\\p{L}.])`,
  "u",
);

/** "I" has its capital anywhere. */
export const opensSentence = (text: string) => OPENER.test(text) && !/^I\b/.test(text);

/** Whether `text` ends as a sentence does, when `next` follows it. */
export function endsSentence(text: string, next = ""): boolean {
  const tail = text.trimEnd().slice(-40);
  if (!/\p{Sentence_Terminal}[\p{Pe}\p{Pf}\p{Pi}"']*$/u.test(tail)) return false;
  const [, word] = tail.match(/(?<![\p{L}\p{M}\p{N}.'’°-])([\p{L}\p{M}.-]+)\.$/u) ?? [];
  // The number of an item, and a German ordinal.
  if (/(^|\b(am|im|vom|zum|der|den) )\d{1,2}\.$/i.test(tail)) return false;
  if (!word || !next) return true;
  if (NUMBERING.test(word) && /^\d/.test(next)) return false;
  // After a number, "ms" and "hr" are units.
  if (LEADING.test(word) && !/\d (ms|hr)\.$/.test(tail)) return false;
  return !ABBREVIATION.test(word) || OPENER.test(next);
}

export function sentencesOf(paragraph: string): string[] {
  const hasCapitals = /\p{Lu}/u.test(paragraph);
  const pieces = Array.from(segmenter.segment(paragraph), ({ segment }) => segment).flatMap(
    // The segmenter takes a full stop before a small letter for an abbreviation's.
    (segment) => (hasCapitals ? [segment] : segment.split(/(?<=\. )/)),
  );
  const sentences = [pieces[0] ?? ""];
  for (const piece of pieces.slice(1)) {
    const last = sentences.length - 1;
    // As after the question in: "Why?" she asked.
    const runsOn = hasCapitals && /["'”’»)] $/.test(sentences[last]) && /^\p{Ll}/u.test(piece);
    if (!runsOn && endsSentence(sentences[last], piece)) sentences.push(piece);
    else sentences[last] += piece;
  }
  return sentences.map((sentence) => sentence.trim());
}

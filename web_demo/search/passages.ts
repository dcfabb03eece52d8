const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });

/** The different sentences of a text. A line break ends one, unless the next line runs on. */
export function passagesOf(text: string): string[] {
  const unwrapped = text.replace(/(?<=\S.{40}[\p{L},]) ?\r?\n(?=\p{Ll})/gu, " ");
  const sentences = Array.from(segmenter.segment(unwrapped), ({ segment }) => segment.trim());
  return [...new Set(sentences)].filter((sentence) => /[\p{L}\p{N}]/u.test(sentence));
}

import { paragraphsOf } from "./paragraphs.ts";
import { sentencesOf } from "./sentences.ts";

/** The different sentences, headings and items of a text. */
export function passagesOf(text: string): string[] {
  const sentences = paragraphsOf(text).flatMap(sentencesOf);
  return [...new Set(sentences)].filter((sentence) => /[\p{L}\p{N}]/u.test(sentence));
}

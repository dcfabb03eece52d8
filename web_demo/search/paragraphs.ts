// Joins the lines that wrapping has cut, and keeps headings and the items of lists apart.
import { endsSentence, opensSentence } from "./sentences.ts";

/** In columns. Nothing is wrapped to fewer. */
const NARROWEST = 24;
/** In columns. The items of a list are seldom longer. */
const LONGEST_ITEM = 60;
/** A wrapped line with the next word reaches this share of the lines around it. */
const FULL = 0.8;

const MARKER = /^([-*+•◦‣·–—#]+|\(?(\d{1,2}|\p{Ll})[.)]|\[[ x]\])\s/u;
const SMALL_START = /^\p{Ll}+(?!\p{L})/u;
/** Chinese and Japanese letters take two columns, and no spaces stand between them. */
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー、。，]/gu;

const columns = (text = "") => text.replace(WIDE, "  ").length;
const hasFullStop = (line: string) =>
  /\p{Sentence_Terminal}\S?(\s|$)|。/u.test(line.replace(MARKER, ""));

/** Whether the line after `lines[at]` continues it. `start` is the first of their paragraph. */
function runsOn(lines: string[], at: number, start: string, closing?: string): boolean {
  const [line, next] = [lines[at], lines[at + 1]];
  if (!next || MARKER.test(next) || endsSentence(line, next)) return false;
  const width = Math.max(...[lines[at - 1], line, next].map(columns));
  const [word] = next.replace(WIDE, " ").match(/^\S*/) as [string];
  const isFull = width >= NARROWEST && columns(line) + 1 + word.length >= FULL * width;
  const isSmall = SMALL_START.test(next);
  const isLeadIn = line.endsWith(":");
  // A list in lower case looks like this too, but no full stop closes its items.
  if (SMALL_START.test(start)) return isFull && closing !== undefined && SMALL_START.test(closing);
  if (closing !== undefined) return isFull || (isSmall && line.split(" ").length > 2 && !isLeadIn);
  const isProse = MARKER.test(start) || hasFullStop(start) || width > LONGEST_ITEM;
  return isProse && isFull && isSmall && !isLeadIn;
}

function join(text: string, line: string): string {
  const isTight = /\p{L}-$/u.test(text.slice(-2)) || columns(text.slice(-1) + line[0]) === 4;
  return isTight ? text + line : `${text} ${line}`;
}

function unwrap(lines: string[]): string[] {
  // For each line, the next one that has a full stop, unless another item or sentence begins first.
  const closings: (string | undefined)[] = Array(lines.length);
  for (let at = lines.length - 1; at > 0; at--) {
    const line = lines[at];
    if (MARKER.test(line) || opensSentence(line)) continue;
    closings[at - 1] = hasFullStop(line) ? line : closings[at];
  }
  const paragraphs: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const start = lines[at];
    let paragraph = start;
    while (runsOn(lines, at, start, closings[at])) paragraph = join(paragraph, lines[++at]);
    paragraphs.push(paragraph);
  }
  return paragraphs;
}

export function paragraphsOf(text: string): string[] {
  // A quoted e-mail has a mark before each line.
  const lines = text
    .split(/\r\n?|[\n\u2028\u2029]/)
    .map((line) => line.replace(/^[>\s]+/, "").trim());
  const blocks = lines
    .join("\n")
    .trim()
    .split(/\n{2,}/);
  return blocks.flatMap((block) => unwrap(block.split("\n")));
}

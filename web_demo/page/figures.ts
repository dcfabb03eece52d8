// Numbers as people read them.

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function size(bytes: number): string {
  const power = [3, 2, 1].find((each) => bytes >= 1000 ** each) ?? 0;
  return `${threeDigits.format(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB"][power]}`;
}

export function duration(milliseconds: number): string {
  return `${threeDigits.format(milliseconds)} ms`;
}

/** As in "1 node" and "1,200 nodes". */
export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

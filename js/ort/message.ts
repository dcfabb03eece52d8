// Writes protobuf. A message holds its parts until the end, so that nesting copies nothing.

type Item = number | bigint | string | Uint8Array | Message;

const [VARINT, BYTES, FIXED32] = [0, 2, 5];

function varint(value: number | bigint): number[] {
  const bytes: number[] = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 127n; rest >>= 7n) bytes.push(128 + Number(rest & 127n));
  return [...bytes, Number(rest)];
}

export class Message {
  length = 0;
  readonly #parts: (number[] | Uint8Array | Message)[] = [];

  /** Adds a field, or one for each item of a list. A number is an integer, and text is ASCII. */
  add(field: number, items: Item | Item[] | undefined): this {
    for (const item of Array.isArray(items) ? items : [items]) {
      if (item === undefined) continue;
      if (typeof item === "number" || typeof item === "bigint") {
        this.#push([...varint(field * 8 + VARINT), ...varint(item)]);
      } else {
        this.#push([...varint(field * 8 + BYTES), ...varint(item.length)]);
        this.#push(typeof item === "string" ? Array.from(item, (c) => c.charCodeAt(0)) : item);
      }
    }
    return this;
  }

  /** Adds a float by its bits. */
  addFixed32(field: number, bits: number): this {
    this.#push([...varint(field * 8 + FIXED32), ...[0, 8, 16, 24].map((by) => (bits >> by) & 255)]);
    return this;
  }

  writeTo(target: Uint8Array, start = 0): void {
    let position = start;
    for (const part of this.#parts) {
      if (part instanceof Message) part.writeTo(target, position);
      else target.set(part, position);
      position += part.length;
    }
  }

  #push(part: number[] | Uint8Array | Message): void {
    this.#parts.push(part);
    this.length += part.length;
  }
}

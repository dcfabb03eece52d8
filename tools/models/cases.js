// Reads the cases that reference.py stores beside a model. Runs in Node and in browsers.

/**
 * @typedef {{ type: string, dims: number[], data: any }} PlainTensor
 * @typedef {PlainTensor | Map<string | bigint, number>[]} Value
 * @typedef {(file: string) => Promise<Uint8Array<ArrayBuffer>>} Read Reads a file of a model's folder.
 * @typedef {{ type: keyof typeof ARRAYS, dims: number[], file: string }
 *   | { type: "string", dims: number[], strings: string[] }
 *   | { maps: [string | number, number][][] }} Stored
 * @typedef {{ inputs: Record<string, Stored>, outputs: Record<string, Stored> }} Case
 */

const ARRAYS = {
  float32: Float32Array,
  float16: Uint16Array,
  int64: BigInt64Array,
  bool: Uint8Array,
};

/** @param {Read} read @param {string} file @returns {Promise<any>} */
export async function readJson(read, file) {
  return JSON.parse(new TextDecoder().decode(await read(file)));
}

/** @param {Read} read @returns {Promise<Case[]>} The first is the one that the benchmark times. */
export function readCases(read) {
  return readJson(read, "cases.json");
}

/** @param {Read} read @param {Stored} stored @returns {Promise<Value>} */
async function readValue(read, stored) {
  if ("maps" in stored) {
    const key = (/** @type {string | number} */ k) => (typeof k === "number" ? BigInt(k) : k);
    return stored.maps.map((entries) => new Map(entries.map(([k, value]) => [key(k), value])));
  }
  const { type, dims } = stored;
  if ("strings" in stored) return { type, dims, data: stored.strings };
  const bytes = new Uint8Array(await read(stored.file));
  return { type, dims, data: new ARRAYS[stored.type](bytes.buffer) };
}

/** @param {Read} read @param {Record<string, Stored>} stored */
export async function readValues(read, stored) {
  /** @type {Record<string, Value>} */
  const values = {};
  for (const [name, value] of Object.entries(stored)) values[name] = await readValue(read, value);
  return values;
}

/**
 * @template T
 * @param {new (type: any, data: any, dims: number[]) => T} Tensor A runtime's tensor class.
 * @param {Record<string, Value>} inputs
 * @returns {Record<string, T>}
 */
export function toFeeds(Tensor, inputs) {
  return Object.fromEntries(
    Object.entries(inputs).map(([name, value]) => {
      const { type, data, dims } = /** @type {PlainTensor} */ (value);
      return [name, new Tensor(type, data, dims)];
    }),
  );
}

/** @param {string} folder The address of a model's folder. @returns {Read} */
export function addressReader(folder) {
  return async (file) => {
    const response = await fetch(`${folder}/${file}`);
    if (!response.ok) throw new Error(`${response.url}: ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  };
}

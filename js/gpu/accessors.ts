// The WGSL through which a shader reads and writes a tensor of any element type. Tensors lie as
// they do on the host, and WGSL addresses whole words, so narrow elements are picked out of those.

/** "narrow" writes a narrowed activation, and has its flag as the next binding: src/gpu/layout.h. */
export type Access = "read" | "write" | "atomic" | "narrow";

interface Coding {
  /** What a shader sees. */
  value: string;
  bits: number;
  /** The value of `u`, a u32 with just the element's bits. */
  decode: string;
  /** The bits of `v`. Those above the element's are ignored. */
  encode: string;
}

function codingOf(type: string): Coding {
  // Only the names of the 8-bit floats have further digits.
  const bits = type === "bool" ? 8 : Number(/\d+/.exec(type));
  const coding = (value: string, decode = "u", encode = "v") => ({ value, bits, decode, encode });
  if (bits === 64) return coding("vec2u");
  if (type === "float32") return coding("f32", "bitcast<f32>(u)", "bitcast<u32>(v)");
  if (type === "float16") return coding("f32", "unpack2x16float(u).x", "to_float16(v)");
  if (type === "bfloat16") return coding("f32", "bitcast<f32>(u << 16)", "to_bfloat16(v)");
  if (type === "bool") return coding("u32", "u32(u != 0)");
  const spare = 32 - bits;
  return type.startsWith("int")
    ? coding("i32", `i32(u << ${spare}) >> ${spare}`, "u32(v)")
    : coding("u32");
}

const four = (lane: (k: number) => string, separator = ", ") =>
  [0, 1, 2, 3].map(lane).join(separator);

type Bodies = [stored: string, get: string, put: string, get4?: string, put4?: string];

/** For elements that WGSL can store as they are. */
function direct(x: string, { value }: Coding, isWide: boolean): Bodies {
  if (!isWide) return [value, `return ${x}[i];`, `${x}[i] = v;`];
  const vector = `${x}[i >> 2]`;
  return [`vec4<${value}>`, `return ${vector}[i & 3];`, "", `return ${vector};`, `${vector} = v;`];
}

/**
 * The test is on the bits, so that it holds for infinity and NaN too. WGSL lets a conversion round
 * towards zero, which would shrink every activation, so the bits are rounded before it.
 */
function narrowed(x: string, isWide: boolean): Bodies {
  // Twice the bits of 65504.
  const check = `let u = bitcast<vec4u>(vec4(v));
if (any(u * 2 > vec4(0x8effc000u))) { overflow[0] = 1; }
let near = bitcast<vec4f>((u + 0xfff + ((u >> vec4(13)) & vec4(1))) & vec4(0xffffe000));`;
  if (!isWide) return ["f16", `return f32(${x}[i]);`, `${check} ${x}[i] = f16(near.x);`];
  const vector = `${x}[i >> 2]`;
  return [
    "vec4h",
    `return f32(${vector}[i & 3]);`,
    "",
    undefined,
    `${check} ${vector} = vec4h(near);`,
  ];
}

/** For those that are coded in words. Threads that write parts of one word must do so atomically. */
function coded(name: string, { bits }: Coding, isAtomic: boolean, isWide: boolean): Bodies {
  const shift = Math.log2(32 / bits);
  const word = (i: string) => `${name}_words[(${i}) >> ${shift}]`;
  const load = (i: string) => (isAtomic ? `atomicLoad(&${word(i)})` : word(i));
  const place = `let s = u32(i & ${32 / bits - 1}) * ${bits};`;
  const mask = `${2 ** bits - 1}u`;
  const get = `${place} return ${name}_decode((${load("i")} >> s) & ${mask});`;
  const stored = isAtomic ? "atomic<u32>" : "u32";
  if (isAtomic) {
    const put =
      bits === 32
        ? `atomicStore(&${word("i")}, ${name}_encode(v));`
        : `${place} atomicAnd(&${word("i")}, ~(${mask} << s));
atomicOr(&${word("i")}, (${name}_encode(v) & ${mask}) << s);`;
    return [stored, get, put];
  }
  if (!isWide || bits < 8) return [stored, get, ""];
  // Four elements are one word, or two.
  const half = (k: number) => (bits === 16 && k >= 2 ? "high" : "low");
  const offset = (k: number) => (k * bits) % 32;
  const lanes = four((k) => `${name}_decode((${half(k)} >> ${offset(k)}) & ${mask})`);
  const packed = four(
    (k) => `${half(k)} |= (${name}_encode(v[${k}]) & ${mask}) << ${offset(k)};`,
    "",
  );
  const second = (code: string) => (bits === 16 ? code : "");
  return [
    stored,
    get,
    "",
    `let low = ${word("i")}; ${second(`let high = ${word("i + 2")};`)} return vec4(${lanes});`,
    `var low = 0u; var high = 0u; ${packed} ${word("i")} = low; ${second(`${word("i + 2")} = high;`)}`,
  ];
}

/** The declarations that src/gpu/dispatch.h promises for a binding. */
export function accessors(
  binding: number,
  access: Access,
  name: string,
  type: string,
  isWide: boolean,
): string {
  const coding = codingOf(type);
  const { value, bits } = coding;
  const isAtomic =
    access === "atomic" || (access === "write" && (bits < 8 || (bits < 32 && !isWide)));
  const isCoded = access !== "narrow" && (isAtomic || bits < 32);
  const [stored, get, put, get4, put4] = isCoded
    ? coded(name, coding, isAtomic, isWide)
    : access === "narrow"
      ? narrowed(`${name}_words`, isWide)
      : direct(`${name}_words`, coding, isWide);
  const mode = access === "read" ? "read" : "read_write";
  const lines = [
    `@group(0) @binding(${binding}) var<storage, ${mode}> ${name}_words: array<${stored}>;`,
    `alias ${name}_type = ${value};`,
    `fn ${name}(i: i32) -> ${value} { ${get} }`,
  ];
  if (access === "narrow") {
    lines.push(`@group(0) @binding(${binding + 1}) var<storage, read_write> overflow: array<u32>;`);
  }
  if (isCoded) lines.push(`fn ${name}_decode(u: u32) -> ${value} { return ${coding.decode}; }`);
  if (bits < 64) {
    const body = get4 ?? `return vec4(${four((k) => `${name}(i + ${k})`)});`;
    lines.push(`fn ${name}4(i: i32) -> vec4<${value}> { ${body} }`);
  }
  if (access !== "read") {
    if (isCoded) lines.push(`fn ${name}_encode(v: ${value}) -> u32 { return ${coding.encode}; }`);
    if (put) lines.push(`fn put_${name}(i: i32, v: ${value}) { ${put} }`);
    const body = put4 ?? four((k) => `put_${name}(i + ${k}, v[${k}]);`, " ");
    if (bits < 64) lines.push(`fn put_${name}4(i: i32, v: vec4<${value}>) { ${body} }`);
  }
  return `${lines.join("\n")}\n`;
}

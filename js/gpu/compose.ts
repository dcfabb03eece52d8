// Makes a program's WGSL from the recipe that src/gpu/dispatch.h writes: a shader's name, and then
// a line for each of its bindings, uniforms and definitions.

import shaders from "onnxlet:shaders";
import { type Access, accessors } from "./accessors.js";

export interface Source {
  /** The shader's name. */
  label: string;
  code: string;
  /** Whether each storage buffer is written to. The uniforms come after those. */
  writes: boolean[];
}

/** Follows #include, #if, #else and #endif, and replaces each $NAME. */
function expand(name: string, defined: Map<string, string>, included: Set<string>): string {
  if (included.has(name)) return "";
  included.add(name);
  const conditions: boolean[] = [];
  let code = "";
  for (const line of shaders[name].split("\n")) {
    const [directive, argument] = line.split(" ");
    if (directive === "#if") conditions.push((defined.get(argument) ?? "0") !== "0");
    else if (directive === "#else") conditions.push(!conditions.pop());
    else if (directive === "#endif") conditions.pop();
    else if (conditions.includes(false)) continue;
    else if (directive === "#include") code += expand(argument, defined, included);
    else code += `${line.replace(/\$(\w+)/g, (all, key) => defined.get(key) ?? all)}\n`;
  }
  return code;
}

/** Workgroups are counted along x and then y, since an axis holds only 65,535. */
function entryPoint(threads: string | undefined, isForEach: boolean): string {
  const call = isForEach
    ? `let index = group * ${threads} + thread; if (index < u32(p.count)) { element(i32(index)); }`
    : "if (group < u32(p.count)) { main(i32(group), i32(thread)); }";
  return `@compute @workgroup_size(${threads})
fn entry(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u,
@builtin(local_invocation_index) thread: u32) { let group = id.y * grid.x + id.x; ${call} }\n`;
}

export function compose(recipe: string): Source {
  const [label, ...lines] = recipe.split("\n");
  const defined = new Map<string, string>();
  const writes: boolean[] = [];
  let declarations = "";
  let fields = "count: i32,";
  for (const line of lines) {
    const [kind, name, ...rest] = line.split(" ");
    if (kind === "define") {
      defined.set(name, rest.join(" "));
    } else if (kind === "set") {
      fields += `${name}: ${rest[0]},`;
    } else if (kind === "list") {
      fields += `${name}: array<vec4i, ${rest[0]}>,`;
      declarations += `fn ${name}(i: i32) -> i32 { return p.${name}[i >> 2][i & 3]; }\n`;
    } else if (kind !== "each") {
      declarations += accessors(writes.length, kind as Access, name, rest[0], rest[1] === "4");
      writes.push(kind !== "read");
      if (kind === "narrow") writes.push(true);
      defined.set(name, "1");
    }
  }
  const included = new Set<string>();
  const code =
    (declarations.includes("overflow") ? "enable f16;\n" : "") +
    `struct Uniforms { ${fields} }\n` +
    `@group(0) @binding(${writes.length}) var<uniform> p: Uniforms;\n${declarations}` +
    (/to_b?float16/.test(declarations) ? expand("bits", defined, included) : "") +
    expand(label, defined, included) +
    entryPoint(defined.get("THREADS"), lines.includes("each"));
  return { label, code, writes };
}

// Modules that the build makes. tools/package/scripts.js gives them these names.

// The script that Emscripten writes for wasm/bindings.cpp.
declare module "onnxlet:glue" {
  /** Takes the bridge's address, and returns that of a reply. */
  type Call = (bridge: number) => number;
  type Drop = (bridge: number, object: number) => void;

  export interface Calls {
    seatThreads: Call;
    startLoad: Call;
    advanceLoad: Call;
    finishLoad: Call;
    inspect: Call;
    runToEnd: Call;
    startJob: Call;
    advanceJob: Call;
    copyValue: Call;
    takeCommands: Call;
    shaderTable: Call;
    operatorTable: Call;
  }

  export interface Drops {
    dropLoader: Drop;
    dropSession: Drop;
    dropJob: Drop;
    dropValue: Drop;
  }

  export interface Glue extends Calls, Drops {
    openBridge(threads: number, mayBlock: number): number;
    resizeInbox(bridge: number, bytes: number): number;
    stage(bridge: number, session: number, bytes: number): number;
    bytesInUse(): number;
  }

  export default function createGlue(options: {
    wasmMemory: WebAssembly.Memory;
    instantiateWasm(
      imports: WebAssembly.Imports,
      receive: (instance: WebAssembly.Instance) => void,
    ): void;
  }): Promise<Glue>;
}

declare module "onnxlet:shaders" {
  /** The files of src/gpu/shaders, by their names without the extension. */
  const shaders: Record<string, string>;
  export default shaders;
}

declare module "onnxlet:embedded" {
  /** onnxlet-simd.wasm in Base64, without padding. */
  const base64: string;
  export default base64;
}

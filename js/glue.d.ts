// The script that Emscripten writes for wasm/bindings.cpp. tools/build.js gives it this name.
declare module "onnxlet:glue" {
  /** Takes the bridge's address, and returns that of a reply. */
  type Call = (bridge: number) => number;
  type Drop = (bridge: number, object: number) => void;

  export interface Calls {
    startLoad: Call;
    advanceLoad: Call;
    inspect: Call;
    runToEnd: Call;
    startJob: Call;
    advanceJob: Call;
    copyValue: Call;
    operatorTable: Call;
  }

  export interface Drops {
    dropLoader: Drop;
    dropSession: Drop;
    dropJob: Drop;
    dropValue: Drop;
  }

  export interface Glue extends Calls, Drops {
    openBridge(threads: number): number;
    resizeInbox(bridge: number, bytes: number): number;
    stage(bridge: number, session: number, bytes: number): number;
    bytesInUse(): number;
    UTF8ToString(address: number, maxBytes: number): string;
    stringToUTF8(text: string, address: number, maxBytes: number): number;
    lengthBytesUTF8(text: string): number;
  }

  export default function createGlue(options: {
    wasmMemory: WebAssembly.Memory;
    instantiateWasm(
      imports: WebAssembly.Imports,
      receive: (instance: WebAssembly.Instance) => void,
    ): void;
  }): Promise<Glue>;
}

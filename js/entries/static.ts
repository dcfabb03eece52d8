// Service workers, worklets and edge runtimes: one thread, and no file is looked for. The caller
// sets env.wasm.module or env.wasm.url.
import * as api from "../index.js";

export * from "../index.js";
export default api;

// Service workers, worklets and edge runtimes: one thread, and no file is looked for. The caller
// sets env.wasm.module or env.wasm.url.
import { host } from "../hosts/host.js";
import * as api from "../index.js";
import * as ort from "../ort/index.js";

host.importOrt = async () => ort;

export * from "../index.js";
export default api;

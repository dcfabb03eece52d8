// Pages and their workers.
import { host } from "../host.js";
import { locate } from "../hosts/wasm-files.js";
import * as api from "../index.js";

Object.assign(host, { locate });

export * from "../index.js";
export default api;

// Like static.ts, with the wasm in the script.

import { embedded } from "../hosts/embedded.js";
import { host } from "../hosts/host.js";

Object.assign(host, { embedded });

export * from "./static.js";
export { default } from "./static.js";

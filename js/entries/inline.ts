// Like static.ts, with the wasm in the script.
import { host } from "../host.js";
import { embedded } from "../hosts/embedded.js";

Object.assign(host, { embedded });

export * from "./static.js";
export { default } from "./static.js";

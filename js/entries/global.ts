// A script tag. `ort` is the name that code for onnxruntime-web uses.
import api from "./web.js";

Object.assign(globalThis, { onnxlet: api, ort: api });

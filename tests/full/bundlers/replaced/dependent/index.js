// A CommonJS library that depends on another release.
exports.ort = require("onnxruntime-web");

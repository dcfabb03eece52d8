// A CommonJS library that depends on onnxlet.
exports.ort = require("onnxlet");

using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [(
    name = "silero",
    worker = (
      compatibilityDate = "2025-01-01",
      modules = [
        (name = "workerd.js", esModule = embed "workerd.js"),
        (name = "silero.mjs", esModule = embed "silero.mjs"),
        (name = "silero-inputs.mjs", esModule = embed "silero-inputs.mjs"),
        (name = "silero.onnx", data = embed "public/silero.onnx"),
        (name = "onnxlet/static", esModule = embed "node_modules/onnxlet/dist/static.js"),
        (name = "onnxlet/onnxlet-simd.wasm", wasm = embed "node_modules/onnxlet/dist/onnxlet-simd.wasm"),
      ],
    ),
  )],
);

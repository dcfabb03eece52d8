"use client";
// The server renders this too, and so imports onnxlet.
import * as ort from "onnxlet";
import { useEffect } from "react";
import { runSilero } from "../silero.mjs";

export default function Page() {
  useEffect(() => {
    globalThis.run = (settings) => runSilero(ort, "/silero.onnx", settings);
  }, []);
  return <p>onnxlet {ort.env.versions.onnxlet}</p>;
}

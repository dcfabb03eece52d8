import * as ort from "onnxlet";
import { runSilero } from "../../silero.mjs";

export async function GET() {
  return Response.json(await runSilero(ort, "public/silero.onnx", { numThreads: 2 }).catch(String));
}

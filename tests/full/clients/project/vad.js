// vad-web's two detectors on a recording. The site has vad-web's files and onnxruntime's at its root.
import { MicVAD, NonRealTimeVAD } from "@ricky0123/vad-web";

const ROOT = `${location.origin}/`;

async function segments(sound, ortConfig) {
  const vad = await NonRealTimeVAD.new({ modelURL: `${ROOT}silero_vad_legacy.onnx`, ortConfig });
  const found = await Array.fromAsync(vad.run(sound, 16000));
  return found.map(({ start, end }) => ({ start, end }));
}

/** Hands over the frames as a microphone's worklet would, but at the same places in every run. */
async function probabilities(sound, model, ortConfig) {
  const found = [];
  const onFrameProcessed = ({ isSpeech }) => found.push(isSpeech);
  const vad = await MicVAD.new({
    model,
    ortConfig,
    onFrameProcessed,
    baseAssetPath: ROOT,
    startOnLoad: false,
  });
  vad.frameProcessor.resume();
  for (let end = vad.frameSamples; end <= sound.length; end += vad.frameSamples) {
    await vad.processFrame(sound.slice(end - vad.frameSamples, end));
  }
  return found;
}

globalThis.run = async () => {
  const sound = new Float32Array(await (await fetch("hello.f32")).arrayBuffer());
  let versions;
  const ortConfig = ({ env }) => {
    env.wasm.wasmPaths = ROOT;
    env.logLevel = "error";
    versions = env.versions;
  };
  const result = { segments: await segments(sound, ortConfig) };
  for (const model of ["legacy", "v5", "v6"])
    result[model] = await probabilities(sound, model, ortConfig);
  return { result, versions };
};

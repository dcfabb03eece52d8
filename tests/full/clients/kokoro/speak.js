// Prints the samples of a sentence in the default voice: speak.js REPOSITORY DTYPE
import { env } from "@huggingface/transformers";
import { KokoroTTS } from "kokoro-js";

const [repository, dtype] = process.argv.slice(2);
const voice = await KokoroTTS.from_pretrained(repository, { dtype, device: "cpu" });
const { audio } = await voice.generate("The quick brown fox jumps over the lazy dog.");
await voice.model.dispose();
const samples = Buffer.from(audio.buffer, audio.byteOffset, audio.byteLength).toString("base64");
console.log(JSON.stringify({ samples, isOnnxlet: "onnxlet" in env.backends.onnx.versions }));

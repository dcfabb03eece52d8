// llama.cpp's wasm build, on the CPU. Browsers only.
import { Wllama } from "@wllama/wllama/esm/index.js";
import { GENERATED_TOKENS, PAST_TOKENS, PROMPT_TOKENS, prose } from "./workloads.js";

/**
 * Its times are llama.cpp's own, which leave out the messages to and from its worker.
 * @param {import("./jobs.js").Job} job
 * @param {import("../tools/models/cases.js").Read} read The ONNX decoder's folder.
 * @param {Uint8Array<ArrayBuffer>} gguf
 * @returns {Promise<import("./pairing.js").Contender>}
 */
export async function wllamaWork({ work, threads }, read, gguf) {
  const wasm = new URL("node_modules/@wllama/wllama/esm/wasm/wllama.wasm", import.meta.url).href;
  const wllama = new Wllama({ default: wasm }, { suppressNativeLog: true });
  await wllama.loadModel([new Blob([gguf])], { n_ctx: 512, n_gpu_layers: 0, n_threads: threads });
  const isPrompt = work === "prompt";
  const request = {
    prompt: (await prose(read, isPrompt ? PROMPT_TOKENS : PAST_TOKENS + 1)).text,
    // The prompt's own logits give the first token.
    max_tokens: isPrompt ? 1 : 1 + GENERATED_TOKENS,
    cache_prompt: !isPrompt,
    ignore_eos: true,
    temperature: 0,
  };
  return async () => {
    const { timings } = /** @type {any} */ (
      await wllama.createCompletion(/** @type {any} */ (request))
    );
    const [done, wanted] = isPrompt
      ? [timings.prompt_n, PROMPT_TOKENS]
      : [timings.predicted_n, request.max_tokens];
    if (done !== wanted) throw new Error(`wllama ran ${done} tokens, not ${wanted}`);
    return isPrompt ? timings.prompt_ms : timings.predicted_per_token_ms;
  };
}

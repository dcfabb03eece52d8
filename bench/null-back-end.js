// Dawn's null back end, on which a run takes only the host's time.
import { installDawn } from "../tools/webgpu/dawn.js";

const LIMIT = "maxStorageBuffersPerShaderStage";

/**
 * The peer's cached attention binds nine storage buffers, and the null back end has eight. So for
 * a token both libraries are told that there are ten, and Dawn skips its checks.
 * @param {import("./jobs.js").Job["work"]} work
 */
export async function installNullBackEnd(work) {
  const isToken = work === "token";
  await installDawn(["backend=null", ...(isToken ? ["enable-dawn-features=skip_validation"] : [])]);
  if (!isToken) return;
  const { GPUAdapter, GPUSupportedLimits } = /** @type {any} */ (globalThis);
  Object.defineProperty(GPUSupportedLimits.prototype, LIMIT, { get: () => 10 });
  const { requestDevice } = GPUAdapter.prototype;
  /** @param {{ requiredLimits?: object }} [wanted] */
  GPUAdapter.prototype.requestDevice = function (wanted) {
    const requiredLimits = { ...wanted?.requiredLimits, [LIMIT]: 8 };
    return requestDevice.call(this, { ...wanted, requiredLimits });
  };
}

// Sets up WebGPU for Node on a machine that need not have a GPU.
import { delimiter, join } from "node:path";
import { condaEnvironment } from "../setup/conda.js";
import { installPackages } from "../setup/packages.js";

/**
 * Installs Dawn and lavapipe, a Vulkan driver that runs on the CPU. With ONNXLET_GPU=machine, the
 * machine's own driver is used in its place.
 * @param {4 | 8 | 16} [subgroupSize]
 * @returns {NodeJS.ProcessEnv} The variables under which a process finds the driver.
 */
export function webgpuVariables(subgroupSize = 4) {
  installPackages("tools/webgpu");
  if (process.env.ONNXLET_GPU === "machine") return {};
  const prefix = join(condaEnvironment("lavapipe", "tools/webgpu/environment.yml"), "..");
  const machine = process.arch === "arm64" ? "aarch64" : "x86_64";
  return {
    VK_ICD_FILENAMES: join(prefix, `share/vulkan/icd.d/lvp_icd.${machine}.json`),
    LD_LIBRARY_PATH: [process.env.LD_LIBRARY_PATH, join(prefix, "lib")]
      .filter(Boolean)
      .join(delimiter),
    LP_NATIVE_VECTOR_WIDTH: String(32 * subgroupSize),
  };
}

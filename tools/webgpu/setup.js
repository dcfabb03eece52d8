// Sets up WebGPU for Node on a machine that need not have a GPU.
import { delimiter, join } from "node:path";
import { condaEnvironment } from "../setup/conda.js";
import { installPackages } from "../setup/packages.js";
import { output, root } from "../setup/shell.js";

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

/** @param {NodeJS.ProcessEnv} variables @returns {string | undefined} */
function adapterName(variables) {
  const script = `
    const gpu = await (await import("./tools/webgpu/dawn.js")).installDawn();
    const info = (await gpu.requestAdapter())?.info;
    process.stdout.write(info ? info.device + ", " + info.description : "", () => process.exit());`;
  const options = { cwd: root, env: { ...process.env, ...variables } };
  return output(process.execPath, ["--input-type=module", "--eval", script], options) || undefined;
}

/** The machine's own adapter if it has one, or else lavapipe. */
export function bestAdapter() {
  installPackages("tools/webgpu");
  const own = adapterName({});
  const variables = own ? {} : webgpuVariables(8);
  return { variables, adapter: own ?? adapterName(variables) };
}

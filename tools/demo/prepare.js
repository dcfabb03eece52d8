import { installPackages } from "../setup/packages.js";
import { setUp } from "../setup/shell.js";

/** Installs and builds what web_demo imports. Import what needs esbuild only after this. */
export function prepareDemo() {
  installPackages();
  setUp(process.execPath, ["tools/build.js"]);
  installPackages("web_demo");
}

// npm start: sets everything up, then runs web_demo/upscale/command.ts.
import { pathToFileURL } from "node:url";
import { prepareDemo } from "./prepare.js";

prepareDemo();
const { buildForNode } = await import("./bundle.js");
await import(pathToFileURL(await buildForNode("command")).href);

// npm run demo: builds the page and serves it.
import { prepareDemo } from "./prepare.js";

prepareDemo();
const { buildSite } = await import("./bundle.js");
const { serve } = await import("./server.js");
const site = await buildSite();
const { address } = await serve(site);
console.log(`The static files are in ${site}`);
console.log(`Open ${address} (Ctrl+C stops the server)`);

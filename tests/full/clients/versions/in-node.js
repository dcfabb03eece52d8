// in-node.js VERSION SETTINGS, where SETTINGS is JSON for the library's env.
import { embedTwice } from "./embed.js";

const [version, settings] = process.argv.slice(2);
console.log(JSON.stringify(await embedTwice(version, JSON.parse(settings))));

// Writes pytorch.jsonl: a sample of tests/full/pytorch, so that `npm test` needs no PyTorch.
import { writeFileSync } from "node:fs";
import { stop } from "../../tools/setup/shell.js";
import { judgedCases } from "../full/pytorch/oracle.js";

/** By family, patterns for the names of programs. */
const SAMPLE = {
  arithmetic: [
    /atan2\(y, x\); y: float32.*(origin|zeros|infinities)$/,
    /atan2\(y, x\); y: float16.*zeros$/,
    /atan2\(y, x\); y: float32\[3, 1\]/,
    /atan2\(y, torch\.tensor\(-1/,
    /view_as_complex\(z\)\.angle/,
    /x % y; x: int64\[28\]/,
  ],
  control: [/for_with_break|while_below|nested_breaks/],
  layers: [/silence$/, /scaled_dot.*is_causal.*q: float32\[2, 2, 3/],
  movement: [/\(-3, 4\), 'reflect'/, /x\.flip\(-1, 1\)/, /cat\(\[past/, /x\.nonzero/],
  reductions: [/x\.argmax\(1\).*not finite$/, /x\.amax\(0\); x: float32\[\]/],
  resampling: [
    /scale_factor=0\.5, .*\[1, 1, 7, 5\]$/,
    /scale_factor=1\.5, .*align_corners=True.*\[1, 1, 3, 3\]$/,
    /'bilinear', align_corners=False.*same (size|height)$/,
    /scale_factor=0\.7, mode='nearest'/,
  ],
  windows: [
    /max_pool1d\(x, (2, 2, 1|3, 2|3, 2, dilation=2), ceil_mode/,
    /avg_pool1d\(x, (2, 2, 1|3, 2|3, 2, 1), ceil_mode=True, count_include_pad=True/,
    /max_pool2d.*ties$/,
    /max_unpool1d.*\[7\]/,
  ],
};

/** Each program is stored once for each exporter, at the newest opset, with PyTorch's answer. */
function sampleOf(family, patterns) {
  const { cases } = judgedCases(family);
  const candidates = cases.filter(
    ({ name, note }) => !note && /^(torchscript-20|dynamo-18) /.test(name),
  );
  return patterns.flatMap((pattern) => {
    const found = candidates.filter(({ name }) => pattern.test(name));
    return found.length > 0 ? found : stop(`no case of ${family} matches ${pattern}`);
  });
}

const cases = Object.entries(SAMPLE).flatMap(([family, patterns]) => sampleOf(family, patterns));
const lines = cases.map((testCase) => `${JSON.stringify(testCase)}\n`);
writeFileSync(new URL("pytorch.jsonl", import.meta.url), lines.join(""));
console.log(`Stored ${cases.length} cases.`);

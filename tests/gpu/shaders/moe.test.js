// Mixtures of experts, with few tokens and with enough to be sorted into teams.
import { test } from "node:test";
import { filled, seeded } from "../../support/index.js";
import { assertAsOnCpu } from "../agreement.js";

const random = seeded(16);
const [EXPERTS, WIDTH, INNER] = [5, 48, 32];

function assertFloats(scores, k) {
  const layer = (columns, depth) => [
    random.floats([EXPERTS, columns, depth]),
    random.floats([EXPERTS, columns]),
  ];
  const x = random.floats([scores.dims[0], WIDTH]);
  return assertAsOnCpu("com.microsoft.MoE", {
    inputs: [x, scores, ...layer(INNER, WIDTH), ...layer(WIDTH, INNER)],
    attrs: { k, activation_type: "silu" },
    fed: 2,
  });
}

test("tokens that are spread over the experts", async () => {
  for (const tokens of [1, 20, 21, 129]) await assertFloats(random.floats([tokens, EXPERTS]), 2);
});

test("tokens that all go to the first experts, since their scores are equal", async () => {
  for (const tokens of [31, 32, 33, 65]) {
    await assertFloats(
      filled("float32", [tokens, EXPERTS], (index) => (index % 2 ? 0 : -0)),
      3,
    );
  }
});

test("gated experts of 4 bits, with zero points", async () => {
  const bytes = (...dims) => random.ints("uint8", [EXPERTS, ...dims], 0, 255);
  const layer = (columns, depth) => [
    bytes(columns, depth / 2),
    random.floats([EXPERTS, columns, depth / 16], -0.1, 0.1),
    random.floats([EXPERTS, columns]),
  ];
  const weights = [...layer(2 * INNER, WIDTH), ...layer(WIDTH, INNER), null, null, null];
  const zeros = [bytes(2 * INNER, 2), bytes(WIDTH, 1)];
  for (const tokens of [1, 90]) {
    await assertAsOnCpu("com.microsoft.QMoE", {
      inputs: [
        random.floats([tokens, WIDTH]),
        random.floats([tokens, EXPERTS]),
        ...weights,
        ...zeros,
      ],
      attrs: {
        k: 2,
        block_size: 16,
        activation_type: "swiglu",
        swiglu_fusion: 1,
        normalize_routing_weights: 1,
        accuracy_level: 1,
      },
      fed: 2,
    });
  }
});

// Cases of older onnx releases whose answer the standard has since changed. onnxlet gives today's.
// Each fails as a MISMATCH, unless it has another code.

export const correctedAnswers = [
  {
    reason: "An input was fed in another shape than its model declared.",
    code: "INVALID_INPUT",
    releases: ["1.12.0"],
    pattern: /castlike_(BFLOAT16_to_FLOAT|FLOAT_to_BFLOAT16)(_expanded)?$/,
  },
  {
    reason: "The answer had float64's rounding error; now it has float32's, twice the tolerance.",
    releases: ["1.12.0", "1.15.0", "1.18.0"],
    pattern: /dft_inverse(_opset19)?$/,
  },
  {
    reason: "The last window under ceil_mode counted places beyond the padding.",
    releases: ["1.15.0"],
    pattern: /averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True$/,
  },
  {
    reason: "The answer was computed with an epsilon that the model did not have.",
    releases: ["1.12.0", "1.15.0", "1.18.0", "1.20.1"],
    pattern: /adam_multiple$/,
  },
  {
    reason: "Three-dimensional inputs were split into heads without a transposition.",
    releases: ["1.18.0"],
    pattern: /attention_3d(?!.*_expanded)/,
  },
  {
    reason: "Query heads took turns at the key heads; now neighbours share one.",
    releases: ["1.18.0"],
    pattern: /attention_4d_gqa(?!.*_expanded)/,
  },
  {
    reason: "The mask was added before the softcap; now it is added after.",
    releases: ["1.18.0", "1.20.1"],
    pattern: /attention_.*qk_matmul_(bias|softcap)(?!.*_expanded)/,
  },
  {
    reason: "Results beyond int8 wrapped around; now they saturate.",
    releases: ["1.18.0", "1.20.1"],
    pattern: /qlinearmatmul_.D_int8_/,
  },
  {
    reason: "NaN became 6; now it becomes zero.",
    releases: ["1.18.0"],
    pattern: /cast_FLOAT(16)?_to_FLOAT4E2M1$/,
  },
  {
    reason:
      "Floats beyond the integer type, which Cast leaves undefined, saturated; now they give 0.",
    releases: ["1.18.0"],
    pattern: /cast_FLOAT(16)?_to_INT4$/,
  },
  {
    reason:
      "Floats beyond the integer type, which Cast leaves undefined, wrapped; now they give 0.",
    releases: ["1.20.1"],
    pattern: /cast(like)?_FLOAT(16)?_to_U?INT[24](_expanded)?$/,
  },
  {
    reason: "A vector of zeros was normalized to NaN; now it stays zero.",
    releases: ["1.20.1"],
    pattern: /l2normalization_axis_0$/,
  },
];

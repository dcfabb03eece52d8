// The cases of the backend suite that onnxlet does not pass, and why.

const images = [
  "bmp_rgb",
  "jpeg2k_rgb",
  "jpeg_bgr",
  "jpeg_grayscale",
  "jpeg_rgb",
  "png_rgb",
  "pnm_rgb",
  "tiff_rgb",
  "webp_rgb",
];

export const expectedFailures = [
  {
    reason: "ImageDecoder is refused: its codecs would outweigh the runtime, and hosts have them.",
    code: "UNSUPPORTED",
    names: images.map((image) => `node/test_image_decoder_decode_${image}`),
  },
  {
    reason: "Gradient is refused: it differentiates a graph, which only training needs.",
    code: "UNSUPPORTED",
    names: ["simple/test_gradient_of_add", "simple/test_gradient_of_add_and_mul"],
  },
  {
    reason: "These run, but expect numpy's random stream, which the standard does not prescribe.",
    code: "MISMATCH",
    names: [
      "node/test_bernoulli",
      "node/test_bernoulli_double",
      "node/test_bernoulli_double_expanded",
      "node/test_bernoulli_expanded",
      "node/test_bernoulli_seed",
      "node/test_bernoulli_seed_expanded",
      "node/test_training_dropout",
      "node/test_training_dropout_default",
      "node/test_training_dropout_default_mask",
      "node/test_training_dropout_mask",
    ],
  },
  {
    reason:
      "These expect align_corners to divide by the unrounded length of the output. PyTorch, " +
      "whose exports rely on it, and onnxruntime divide by the rounded one.",
    code: "MISMATCH",
    names: [
      "node/test_resize_downsample_scales_cubic_align_corners",
      "node/test_resize_downsample_scales_linear_align_corners",
    ],
  },
];

/** The code with which each case of such a list fails, by name. */
export function codesByName(failures) {
  return Object.fromEntries(
    failures.flatMap(({ code, names }) => names.map((name) => [name, code])),
  );
}

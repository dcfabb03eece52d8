// Where the graph that an exporter writes does not tell what PyTorch computed. A model like that
// was checked on onnxruntime, so its cases are held to onnxruntime's answer, or to its refusal.
// A pattern matches names of cases. One that matches none on which onnxruntime departs from PyTorch
// fails the tests.

/** By family: the reason, and the patterns of the cases that it explains. */
export const exporterFaults = {
  arithmetic: {
    "TorchScript writes floor_divide as a division that cuts toward zero": [
      /^torchscript-\d+ x \/\/ (y|3)/,
    ],
    "dynamo divides integers in float32 when there is a rounding mode": [
      /^dynamo-\d+ x\.div\(.*large$/,
    ],
    "before opset 12, Pow takes no integers, and TorchScript does not cast its result back": [
      /^torchscript-(9|10|11) x\*\*2, x\*\*3; x: int64/,
    ],
    "before opset 11, Clip's missing bound is the largest finite number": [
      /^torchscript-(9|10) x\.clamp\(m/,
    ],
    "dynamo turns every NaN that its atan2 gives into 0": [/^dynamo-\d+ torch\.atan2.*NaN$/],
    "the graph is also a float32 model's once converted to float16, which must not overflow": [
      / x\.half\(\) \* 0\.01/,
    ],
    "Sign keeps a NaN, for which PyTorch has 0": [/ x\.sign\(\); x: float32\[9\]/],
    "logsigmoid is written as Log of Sigmoid, which underflows": [/ F\.logsigmoid.*underflow$/],
    "TorchScript leaves out softplus's threshold": [/^torchscript-\d+ F\.softplus.*threshold/],
  },
  control: {
    "before opset 11, TorchScript squeezes the axis whatever its length": [
      /^torchscript-(9|10) x\.squeeze/,
    ],
  },
  layers: {
    "attention is written with a plain Softmax, but PyTorch gives 0 to a query that sees nothing": [
      /^(torchscript-\d+|dynamo-18) F\.scaled_dot.*a row of -inf$/,
    ],
    "dynamo hides a key with a finite number, so a query that sees nothing gets the mean": [
      /^dynamo-18 F\.scaled_dot.*a query that sees nothing$/,
    ],
  },
  movement: {
    "TorchScript's circular pad slices wrongly where a pad is negative": [
      /^torchscript-\d+ F\.pad\(x, \(-1, 2\), 'circular'/,
    ],
    "TorchScript does not reduce a shift that is longer than the axis": [
      /^torchscript-\d+ x\.roll\(\(-1, 6\)/,
    ],
    "TorchScript does not set allowzero": [/^torchscript-\d+ x\.reshape\(3, 0\)/],
    "TorchScript joins several indices into one without resolving the negative ones": [
      /^torchscript-\d+ x\[i, i\].*from the end$/,
    ],
    "before opset 11, TorchScript takes a mask to have one axis": [
      /^torchscript-(9|10) x\[x > 0\]/,
    ],
    "TorchScript's scatters keep only one of the updates to a place": [
      /^torchscript-(11|13) x\.scatter_add/,
      /^torchscript-\d+ x\.index_put.*accumulate/,
    ],
    "TorchScript leaves an input of Add out after an ellipsis": [
      /^torchscript-\d+ written\(x, \(\.\.\., i\)/,
    ],
    "the source of a scatter is not cut to the shape of the indices": [/larger source$/],
    "dynamo squeezes an axis that is longer than 1": [/^dynamo-\d+ x\.squeeze\(1\)/],
    "dynamo concatenates the empty vector that PyTorch passes over": [
      /^dynamo-\d+ torch\.cat\(\[torch\.tensor\(\[\]\)/,
    ],
  },
  reductions: {
    "TorchScript writes an empty list of axes as floats": [/^torchscript-\d+ x\.sum\(\(\)\)/],
    "TorchScript keeps the axis that PyTorch lets a scalar have": [
      /^torchscript-\d+ x\.(cumsum|softmax)\(0\); x: float32\[\]/,
    ],
    "TorchScript keeps the axes of an empty tensor's sum": [
      /^torchscript-\d+ x\.sum\(\); x: float32\[2, 0\]/,
    ],
    "TorchScript does not widen the integers of a running sum": [
      /^torchscript-\d+ x\.cumsum\(0\); x: int32/,
    ],
    "at opset 9, TorchScript sorts downward whatever is asked": [/^torchscript-9 x\.sort\(0\)/],
    "dynamo writes any as a maximum, and that of nothing is not 0": [
      /^dynamo-\d+ \(x > 0\)\.any\(1\); x: float32\[2, 0\]/,
    ],
    "dynamo does not cast a sum of halves back": [/^dynamo-\d+ x\.sum\(\).*float16/],
  },
  resampling: {
    "before opset 11, Resize has no half-pixel coordinates, and Upsample cannot shrink": [
      /^torchscript-(9|10) F\.interpolate.*linear/,
    ],
    "PyTorch's nearest copies an axis that keeps its length, but only in small pictures": [
      / F\.interpolate\(x, scale_factor=\((0\.5, 1\.1|1\.2, 2\.0)\), mode='nearest'\)/,
    ],
    "the scale is written in float32, whose product is whole where PyTorch's falls short": [
      / F\.interpolate\(x, scale_factor=0\.0204/,
    ],
    "at opset 9, TorchScript writes Upsample, which cannot shrink": [
      /^torchscript-9 F\.interpolate.*nearest/,
    ],
    "Resize-10 rounds up on an axis that shrinks": [/^torchscript-10 F\.interpolate.*nearest/],
    "PyTorch finds a source's place in float32, and falls just short of a whole one": [
      / F\.interpolate\(x, size=\[(22|46|74|82)\], mode='nearest'\)/,
    ],
    "with antialias, dynamo writes the size in place of the scale": [
      /^dynamo-\d+ F\.interpolate\(x, scale_factor.*antialias/,
    ],
    "with antialias and align_corners, PyTorch's coordinates are none of the standard's": [
      /^dynamo-\d+ F\.interpolate\(x, size.*align_corners=True, antialias/,
    ],
    "before opset 16, RoiAlign cannot shift by half a pixel": [
      /^torchscript-11 roi_align.*aligned=True/,
    ],
  },
  windows: {
    "TorchScript adds no batch axis for a pool": [/^torchscript-\d+ F\.max_pool2d.*no batch$/],
    "the exporters leave out divisor_override": [/divisor_override/],
  },
};

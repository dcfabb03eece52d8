// What a valid node needs beyond what its schema marks as required: by opset, its attributes and
// its numbers of inputs and outputs.
import { graph, node } from "./model.js";
import { f32, tensor } from "./tensors.js";

const passing = (inputs, outputs) => graph({ inputs, outputs });
const branch = graph({ nodes: [node("Constant", [], "c", { value: f32(1) })], outputs: ["c"] });
const having = (attrs) => () => ({ attrs });
const labelled = { classlabels_strings: ["a"] };
const linear = { coefficients: [1], rho: [0] };

export const smallestNodes = {
  BitShift: having({ direction: "LEFT" }),
  Cast: (opset) => ({ attrs: { to: opset < 6 ? "FLOAT" : 1 } }),
  Einsum: having({ equation: "i" }),
  If: having({ then_branch: branch, else_branch: branch }),
  LinearAttention: having({ update_rule: "linear" }),
  Loop: () => ({ inputs: 3, attrs: { body: passing(["i", "on", "x"], ["on", "x"]) } }),
  LpPool: having({ kernel_shape: [1] }),
  Scan: (opset) => ({ inputs: opset < 9 ? 2 : 1, attrs: { body: passing(["x"], ["x"]) } }),
  SequenceMap: having({ body: passing(["x"], ["x"]) }),
  TfIdfVectorizer: having({ mode: "TF", ngram_counts: [0], pool_int64s: [1, 2] }),
  "ai.onnx.ml.FeatureVectorizer": having({ inputdimensions: [1] }),
  "ai.onnx.ml.LinearClassifier": having(labelled),
  "ai.onnx.ml.LinearRegressor": having({ coefficients: [1] }),
  "ai.onnx.ml.SVMClassifier": having({ ...labelled, ...linear }),
  "ai.onnx.ml.SVMRegressor": having(linear),
  "ai.onnx.ml.TreeEnsemble": having({
    leaf_targetids: [0],
    nodes_featureids: [0],
    nodes_modes: tensor("uint8", [0]),
    nodes_truenodeids: [0],
    nodes_trueleafs: [1],
    nodes_falsenodeids: [0],
    nodes_falseleafs: [1],
    tree_roots: [0],
  }),
  "ai.onnx.ml.TreeEnsembleClassifier": having(labelled),
  "ai.onnx.ml.ZipMap": having(labelled),
};

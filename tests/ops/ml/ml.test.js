import { test } from "node:test";
import { assertTensor, f32, i64, rejectsWith, runOp, tensor } from "../../support/index.js";

const x = f32([[1, 2]]);
const run = (name, attrs, inputs = [x], outputs = undefined) =>
  runOp(`ai.onnx.ml.${name}`, { inputs, attrs, outputs });

const STUMP = {
  n_targets: 1,
  nodes_treeids: [0, 0, 0],
  nodes_nodeids: [0, 1, 2],
  nodes_modes: ["BRANCH_LEQ", "LEAF", "LEAF"],
  nodes_featureids: [1, 0, 0],
  nodes_values: [2, 0, 0],
  nodes_truenodeids: [1, 0, 0],
  nodes_falsenodeids: [2, 0, 0],
  target_treeids: [0, 0],
  target_nodeids: [1, 2],
  target_ids: [0, 0],
  target_weights: [10, 20],
};

test("a tree takes one row without a batch axis, and no rows at all", async () => {
  assertTensor(await run("TreeEnsembleRegressor", STUMP, [f32([0, 3])]), f32([[20]]));
  assertTensor(await run("TreeEnsembleRegressor", STUMP, [f32([], [0, 2])]), f32([], [0, 1]));
});

test("a malformed tree is refused at load", async () => {
  const faults = [
    [{ nodes_truenodeids: [0, 0, 0] }, /cycle/],
    [{ nodes_modes: ["BRANCH_LEQ", "BRANCH_LT", "LEAF"] }, /cycle/],
    [{ nodes_truenodeids: [7, 0, 0] }, /has no node 7/],
    [{ nodes_nodeids: [0, 1, 1], nodes_falsenodeids: [1, 0, 0] }, /node 1 twice/],
    [{ nodes_featureids: [-1, 0, 0] }, /feature -1/],
    [{ nodes_featureids: [0] }, /nodes_featureids has 1 values/],
    [{ nodes_modes: ["BRANCH", "LEAF", "LEAF"] }, /"BRANCH"/],
    [{ target_ids: [0, 1] }, /target 1/],
  ];
  for (const [fault, message] of faults) {
    const running = run("TreeEnsembleRegressor", { ...STUMP, ...fault });
    await rejectsWith(running, "INVALID_MODEL", message);
  }
});

test("models say how many features they need", async () => {
  const narrow = [f32([[1]])];
  await rejectsWith(run("TreeEnsembleRegressor", STUMP, narrow), "INVALID_INPUT", /needs 2/);
  const linear = run("LinearRegressor", { coefficients: [1, 2, 3] });
  await rejectsWith(linear, "INVALID_INPUT", /has 2 features, but the model needs 3/);
});

test("a linear classifier with one vector for two classes gives two scores that add up to 1", async () => {
  const attrs = { coefficients: [1, 1], intercepts: [-1], classlabels_strings: ["no", "yes"] };
  const [label, scores] = await run("LinearClassifier", attrs, [x], 2);
  assertTensor(label, tensor("string", ["yes"]));
  assertTensor(scores, f32([[-1, 2]]));
});

test("a support vector machine's lists must agree", async () => {
  const good = {
    classlabels_ints: [0, 1],
    vectors_per_class: [1, 1],
    support_vectors: [1, 0, 0, 1],
    coefficients: [1, -1],
    rho: [0],
  };
  const faults = { coefficients: [1], rho: [0, 0], vectors_per_class: [2], prob_b: [1] };
  for (const [name, values] of Object.entries(faults)) {
    const running = run("SVMClassifier", { ...good, [name]: values });
    await rejectsWith(running, "INVALID_MODEL", RegExp(name));
  }
});

test("the feature operators check their inputs", async () => {
  const refuses = (message, ...call) => rejectsWith(run(...call), "INVALID_INPUT", message);
  await refuses(/index 2/, "ArrayFeatureExtractor", {}, [x, i64([2])]);
  await refuses(/no known category/, "OneHotEncoder", { cats_int64s: [1], zeros: 0 });
  await refuses(/scale has 3 values/, "Scaler", { scale: [1, 2, 3] });
  await refuses(/classlabels has 1 values/, "ZipMap", { classlabels_int64s: [1] });
});

test("with one target, a vote that a leaf repeats counts once", async () => {
  const votes = (target_weights) => ({
    ...STUMP,
    target_treeids: [0, 0, 0],
    target_nodeids: [1, 1, 2],
    target_ids: [0, 0, 0],
    target_weights,
  });
  assertTensor(await run("TreeEnsembleRegressor", votes([1, 1, 2])), f32([[1]]));
  assertTensor(await run("TreeEnsembleRegressor", votes([1, 3, 2])), f32([[4]]));
});

test("votes for the second of two classes leave the first one's score alone", async () => {
  const attrs = {
    ...Object.fromEntries(Object.entries(STUMP).filter(([name]) => name.startsWith("nodes_"))),
    classlabels_int64s: [4, 5],
    class_treeids: [0, 0],
    class_nodeids: [1, 2],
    class_ids: [1, 1],
    class_weights: [0.25, 0.75],
  };
  const [labels, scores] = await run(
    "TreeEnsembleClassifier",
    attrs,
    [f32([0, 0, 0, 3], [2, 2])],
    2,
  );
  assertTensor(labels, i64([4, 5]));
  assertTensor(scores, f32([0, 0.25, 0, 0.75], [2, 2]));
});

test("ArrayFeatureExtractor counts a negative index from the end", async () => {
  assertTensor(await run("ArrayFeatureExtractor", {}, [x, i64([-1, -2])]), f32([[2, 1]]));
  await rejectsWith(run("ArrayFeatureExtractor", {}, [x, i64([-3])]), "INVALID_INPUT", /index -3/);
});

test("OneHotEncoder puts NaN in no category", async () => {
  const y = await run("OneHotEncoder", { cats_int64s: [0] }, [f32([Number.NaN, 0.5])]);
  assertTensor(y, f32([[0], [1]]));
});

test("FeatureVectorizer without inputdimensions takes its inputs whole", async () => {
  assertTensor(await run("FeatureVectorizer", {}, [x, f32([3])]), f32([[1, 2, 3]]));
});

test("an encoder without keys gives the default of its values' type", async () => {
  const attrs = { cats_int64s: [], cats_strings: [] };
  assertTensor(await run("CategoryMapper", attrs, [i64([1])]), tensor("string", ["_Unused"]));
});

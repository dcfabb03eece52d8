"""Trees against a recursive walk, and linear models and SVMs against their formulas."""

import itertools
import operator
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from sweep import case, f32, i64

FEATURES = 4
TESTS = {"LEQ": "le", "LT": "lt", "GTE": "ge", "GT": "gt", "EQ": "eq", "NEQ": "ne"}
MODES = [*TESTS, "MEMBER"]
AGGREGATES = {"AVERAGE": np.mean, "SUM": np.sum, "MIN": np.min, "MAX": np.max}
TRANSFORMS = {
    "NONE": lambda scores: scores,
    "SOFTMAX": lambda scores: np.exp(scores) / np.exp(scores).sum(1, keepdims=True),
    "LOGISTIC": lambda scores: 1 / (1 + np.exp(-scores)),
}
LABELS = {"strings": np.array(["no", "yes", "猫", "other"], object), "ints": i64([3, -1, 2**40, 8])}


@dataclass
class Branch:
    feature: int
    mode: str
    values: list
    missing_is_true: bool
    children: list  # If true, and if false. A leaf is a dict of weights by target.


def _grow(rng, depth, leaf, modes):
    mode = rng.pick(modes)
    values = [rng.int(-2, 2) for _ in range(rng.int(1, 3) if mode == "MEMBER" else 1)]
    children = [
        _grow(rng, depth - 1, leaf, modes) if depth > 0 and rng.chance(0.7) else leaf()
        for _ in range(2)
    ]
    if mode != "MEMBER" and rng.chance(0.1):
        values = [rng.pick([np.inf, -np.inf, np.nan])]
    return Branch(rng.int(0, FEATURES - 1), mode, values, rng.chance(), children)


def _walk(node, row):
    if isinstance(node, dict):
        return node
    x = row[node.feature]
    if np.isnan(x):
        holds = node.missing_is_true or node.mode == "NEQ"
    else:
        holds = any(getattr(operator, TESTS.get(node.mode, "eq"))(x, v) for v in node.values)
    return _walk(node.children[not holds], row)


def _scores(trees, x, targets, aggregate="SUM"):
    scores = np.zeros([len(x), targets])
    for i, row in enumerate(x):
        leaves = [_walk(tree, row) for tree in trees]
        for target in range(targets):
            votes = [leaf[target] for leaf in leaves if target in leaf] or [0]
            mean = sum(votes) / len(trees)
            scores[i, target] = mean if aggregate == "AVERAGE" else AGGREGATES[aggregate](votes)
    return scores


def _features(rng, element_type):
    """Whole numbers, so that many meet a threshold exactly."""
    x = rng.tensor([rng.pick([1, 2, 7, 140]), FEATURES], "int64", -3, 3).astype(element_type)
    return rng.with_specials(x, [np.nan, np.inf, -np.inf, 0.5]) if "float" in element_type else x


def _append(attrs, prefix, **values):
    for name, value in values.items():
        attrs[f"{prefix}_{name}"].append(value)


def _named_nodes(trees, prefix):
    attrs = defaultdict(list)
    for tree, root in enumerate(trees):
        queue = [root]
        for index, node in enumerate(queue):
            is_leaf = isinstance(node, dict)
            _append(
                attrs,
                "nodes",
                treeids=tree,
                nodeids=index,
                modes="LEAF" if is_leaf else f"BRANCH_{node.mode}",
                featureids=0 if is_leaf else node.feature,
                values=0 if is_leaf else node.values[0],
                missing_value_tracks_true=0 if is_leaf else int(node.missing_is_true),
                truenodeids=0 if is_leaf else len(queue),
                falsenodeids=0 if is_leaf else len(queue) + 1,
            )
            for target, weight in node.items() if is_leaf else []:
                _append(attrs, prefix, treeids=tree, nodeids=index, ids=target, weights=weight)
            queue += [] if is_leaf else node.children
    return dict(attrs)


def _forest(rng, leaf, modes=tuple(TESTS)):
    return [_grow(rng, 3, leaf, modes) for _ in range(rng.pick([1, 3, 8, 11]))]


def _labels(rng, classes, name_of_ints):
    kind = rng.pick(list(LABELS))
    labels = LABELS[kind][:classes]
    return labels, {f"classlabels_{name_of_ints if kind == 'ints' else kind}": labels}


def tree_regressors(rng):
    for aggregate in AGGREGATES:
        for element_type in ("float32", "float32", "float64", "int64"):
            targets = rng.int(1, 3)
            trees = _forest(rng, lambda n=targets: {i: rng.float(-1, 1) for i in range(n)})
            x, bases = _features(rng, element_type), rng.tensor([targets])
            attrs = _named_nodes(trees, "target")
            attrs |= {"n_targets": targets, "aggregate_function": aggregate, "base_values": bases}
            expected = f32(_scores(trees, x, targets, aggregate) + bases)
            opset = rng.pick([1, 3])
            yield case("ai.onnx.ml.TreeEnsembleRegressor", opset, [x], attrs, expected=expected)


def tree_classifiers(rng):
    for name, transform in TRANSFORMS.items():
        for element_type in ("float32", "float64", "int32"):
            classes = rng.int(3, 4)
            trees = _forest(rng, lambda n=classes: {i: rng.float(-1, 1) for i in range(n)})
            x = _features(rng, element_type)
            labels, attrs = _labels(rng, classes, "int64s")
            attrs |= _named_nodes(trees, "class") | {"post_transform": name}
            scores = _scores(trees, x, classes)
            expected = (labels[scores.argmax(1)], f32(transform(scores)))
            yield case("ai.onnx.ml.TreeEnsembleClassifier", 3, [x], attrs, expected=expected)


def binary_tree_classifiers(rng):
    """Forests give the second class's probability alone, and boosted trees its margin."""
    for name in ("NONE", "LOGISTIC") * 4:
        low, high = (0, 1 / 3) if name == "NONE" else (-1, 1)
        leaf = lambda low=low, high=high: {0: rng.float(low, high)}  # noqa: E731
        trees = [_grow(rng, 3, leaf, ["LEQ"]) for _ in range(3)]
        x = _features(rng, "float32")
        attrs = _named_nodes(trees, "class") | {
            "post_transform": name,
            "classlabels_int64s": [0, 1],
        }
        base = 0
        if name == "LOGISTIC":
            base = rng.float(-1, 1)
            attrs["base_values"] = [base]
        second = TRANSFORMS[name](_scores(trees, x, 1) + base)
        expected = (i64(second[:, 0] > 0.5), f32(np.hstack([1 - second, second])))
        yield case("ai.onnx.ml.TreeEnsembleClassifier", 1, [x], attrs, expected=expected)


def _indexed_nodes(trees, element_type):
    attrs = defaultdict(list)
    queue = list(trees)
    for node in queue:
        for side, child in zip(("true", "false"), node.children, strict=True):
            is_leaf = isinstance(child, dict)
            attrs[f"nodes_{side}leafs"].append(int(is_leaf))
            attrs[f"nodes_{side}nodeids"].append(len(attrs["leaf_weights"] if is_leaf else queue))
            if is_leaf:
                [(target, weight)] = child.items()
                _append(attrs, "leaf", targetids=target, weights=weight)
            else:
                queue.append(child)
        _append(
            attrs,
            "nodes",
            featureids=node.feature,
            modes=MODES.index(node.mode),
            splits=node.values[0],
            missing_value_tracks_true=int(node.missing_is_true),
        )
        if node.mode == "MEMBER":
            attrs["membership_values"] += [*node.values, np.nan]
    for name in {"leaf_weights", "nodes_splits", "membership_values"} & set(attrs):
        attrs[name] = np.array(attrs[name], element_type)
    modes = np.array(attrs["nodes_modes"], np.uint8)
    return dict(attrs) | {"nodes_modes": modes, "tree_roots": list(range(len(trees)))}


def tree_ensembles(rng):
    for code, aggregate in enumerate(AGGREGATES):
        for element_type in ("float16", "float32", "float32", "float64"):
            targets = rng.int(1, 3)
            trees = _forest(rng, lambda n=targets: {rng.int(0, n - 1): rng.int(-8, 8) / 4}, MODES)
            x = _features(rng, element_type)
            attrs = _indexed_nodes(trees, element_type)
            attrs |= {"n_targets": targets, "aggregate_function": code}
            expected = _scores(trees, x, targets, aggregate)
            fault = "It takes 0.5 for a member of a set that holds 0."
            options = {"expected": expected, "onnxruntime_fault": fault}
            yield case("ai.onnx.ml.TreeEnsemble", 5, [x], attrs, **options)


def linear_models(rng):
    for name, transform in TRANSFORMS.items():
        for element_type in ("float32", "float64", "int32", "int64"):
            count = rng.int(2, 4)
            x = rng.tensor([rng.int(1, 5), FEATURES], element_type, -3, 3)
            weights, intercepts = rng.tensor([count, FEATURES]), rng.tensor([count])
            scores = x.astype(np.float64) @ weights.T + intercepts
            attrs = {"coefficients": weights.ravel(), "intercepts": intercepts}
            attrs["post_transform"] = name
            y = f32(transform(scores))
            yield case("ai.onnx.ml.LinearRegressor", 1, [x], attrs | {"targets": count}, expected=y)
            labels, named = _labels(rng, count, "ints")
            expected = (labels[scores.argmax(1)], y)
            yield case("ai.onnx.ml.LinearClassifier", 1, [x], attrs | named, expected=expected)


def _similarities(x, vectors, kernel, gamma, offset, degree):
    products = x @ vectors.T
    return {
        "LINEAR": products,
        "POLY": (gamma * products + offset) ** degree,
        "RBF": np.exp(-gamma * ((x[:, None] - vectors) ** 2).sum(2)),
        "SIGMOID": np.tanh(gamma * products + offset),
    }[kernel]


def _coupled(wins, pairs, classes):
    """The probabilities that fit those of the pairs best, by least squares."""
    residuals = np.zeros([len(pairs), classes])
    for row, win, pair in zip(residuals, wins, pairs, strict=True):
        row[list(pair)] = 1 - win, -win
    p = np.linalg.solve(residuals.T @ residuals + 1, np.ones(classes))
    return p / p.sum()


def _svm_classifier(rng, x, similarities, owners, attrs, has_probabilities):
    classes = owners[-1] + 1
    pairs = list(itertools.combinations(range(classes), 2))
    weights, rho = rng.tensor([classes - 1, len(owners)]), rng.tensor([len(pairs)])
    machines = [weights[j - 1] * (owners == i) + weights[i] * (owners == j) for i, j in pairs]
    scores = similarities @ np.transpose(machines) + rho
    winners = np.where(scores > 0, *np.transpose(pairs))
    labels, named = _labels(rng, classes, "ints")
    attrs = attrs | named | {"vectors_per_class": np.bincount(owners), "rho": rho}
    attrs["coefficients"] = weights.ravel()
    tolerance = None
    if has_probabilities:
        attrs |= {"prob_a": [-0.25] * len(pairs), "prob_b": [0.125] * len(pairs)}
        scores = [_coupled(1 / (1 + np.exp(0.125 - row / 4)), pairs, classes) for row in scores]
        tolerance = {"rtol": 0, "atol": 0.005}  # Where libsvm stops improving them.
    elif classes == 2:
        scores = np.hstack([-scores, scores])
    expected = (labels[[np.bincount(row).argmax() for row in winners]], f32(scores))
    return case("ai.onnx.ml.SVMClassifier", 1, [x], attrs, expected=expected, tolerance=tolerance)


def support_vector_machines(rng):
    for kernel in ("LINEAR", "POLY", "RBF", "SIGMOID"):
        for classes, has_probabilities in itertools.product((2, 3, 4), (False, True)):
            owners = np.repeat(range(classes), rng.ints(classes, 1, 3))
            x, vectors = (rng.tensor([rows, FEATURES]) for rows in (rng.int(1, 6), len(owners)))
            parameters = [rng.float(0.1, 0.5), rng.float(), rng.int(2, 3)]
            similarities = _similarities(x.astype(np.float64), vectors, kernel, *parameters)
            attrs = {"kernel_type": kernel, "kernel_params": parameters}
            attrs["support_vectors"] = vectors.ravel()
            yield _svm_classifier(rng, x, similarities, owners, attrs, has_probabilities)
            weights = rng.tensor([len(owners)])
            attrs |= {"n_supports": len(owners), "coefficients": weights, "rho": [0.5]}
            expected = f32(similarities @ weights[:, None] + 0.5)
            yield case("ai.onnx.ml.SVMRegressor", 1, [x], attrs, expected=expected)

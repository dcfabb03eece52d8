"""The losses, against their formulas, and the optimizers, against onnx.reference."""

import numpy as np
from sweep import case, element_types, f32, i64, opsets

NLL, CROSS_ENTROPY = "NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"


def _loss(logarithms, labels, weights, ignored, reduction):
    counts = labels != ignored
    classes = np.where(counts, labels, 0)
    scales = counts * (1 if weights is None else weights.astype(np.float64)[classes])
    losses = -scales * np.take_along_axis(logarithms, classes[:, None], 1)[:, 0]
    return {"none": losses, "sum": losses.sum(), "mean": losses.sum() / scales.sum()}[reduction]


def losses(rng):
    for operator in (NLL, CROSS_ENTROPY):
        for opset in opsets(operator):
            for element_type in element_types(operator, opset) + ["float32"] * 12:
                shape = rng.shape(rng.int(2, 5), 2, 4)
                x = rng.tensor(shape, element_type)
                index_type = rng.pick(["int32", "int64"])
                labels = rng.tensor(shape[:1] + shape[2:], index_type, 0, shape[1] - 1)
                ignored = rng.pick([None, 1, -100])
                if ignored is not None:
                    labels = rng.with_specials(labels, [ignored])
                    labels.flat[0] = 0
                weights = rng.tensor([shape[1]], element_type, 0.1, 2) if rng.chance() else None
                reduction = rng.pick(["none", "sum", "mean"])
                logarithms = x.astype(np.float64)
                if operator == CROSS_ENTROPY:
                    logarithms -= np.log(np.exp(logarithms).sum(1, keepdims=True))
                expected = (_loss(logarithms, labels, weights, ignored, reduction), logarithms)
                yield case(
                    operator,
                    opset,
                    [x, labels, weights],
                    {"reduction": reduction, "ignore_index": ignored},
                    expected=expected[: 1 if operator == NLL else rng.int(1, 2)],
                )


def optimizers(rng):
    attributes = {
        "Adagrad": ["decay_factor", "epsilon"],
        "Adam": ["alpha", "beta", "epsilon", "norm_coefficient_post"],
        "Momentum": ["alpha", "beta"],
    }
    for name, names in attributes.items():
        for _ in range(10):
            attrs = {each: rng.float(0.1, 0.9) for each in [*names, "norm_coefficient"]}
            if name == "Momentum":
                attrs["mode"] = rng.pick(["standard", "nesterov"])
            roles = 4 if name == "Adam" else 3
            shapes = [rng.shape(rng.int(1, 3)) for _ in range(rng.int(1, 3))]
            element_type = rng.pick(["float32", "float64"])
            tensors = [rng.tensor(shape, element_type, 0.1, 2) for shape in shapes * roles]
            inputs = [f32(rng.float()), i64(rng.int(0, 3)), *tensors]
            outputs = len(shapes) * (roles - 1)
            yield case(f"ai.onnx.preview.training.{name}", 1, inputs, attrs, outputs=outputs)

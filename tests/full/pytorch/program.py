"""What the files of programs/ yield: an expression in PyTorch, and the values of its names."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from sweep import ARITHMETIC
from sweep_random import Random

NEWEST_OPSET = 20
OLDER_OPSETS = [9, 10, 11, 12, 13, 14, 16, 17, 18, 19]
NAMES = {"torch": torch, "F": torch.nn.functional, "inf": math.inf, "nan": math.nan}


@dataclass
class Program:
    name: str
    expression: str
    runs: list  # The inputs of each run, by name.
    constants: dict
    opsets: dict  # By exporter.
    translations: dict
    tolerance: dict
    in_float64: bool

    def evaluate(self, tensors):
        """The results as a list, given a tensor for each input."""
        inputs = dict(zip(self.runs[0], tensors, strict=True))
        results = eval(self.expression, NAMES | self.constants | inputs)
        return list(results) if isinstance(results, tuple | list) else [results]

    def tensors(self, run=0):
        return [torch.from_numpy(array.copy()) for array in self.runs[run].values()]

    def answers(self, run):
        results = self.evaluate(self.tensors(run))
        if self.in_float64:
            precise = self.evaluate([tensor.double() for tensor in self.tensors(run)])
            results = [each.to(like.dtype) for each, like in zip(precise, results, strict=True)]
        return [tensor.detach().numpy() for tensor in results]

    def dynamic_axes(self):
        """For each input, the axes whose length changes between the runs."""
        shapes = ([run[name].shape for run in self.runs] for name in self.runs[0])
        return [np.flatnonzero(np.ptp(each, axis=0)).tolist() for each in shapes]


def program(
    expression,
    about="",
    *,
    torchscript=None,
    dynamo=(18,),
    translations=None,
    tolerance=ARITHMETIC,
    in_float64=False,
    **values,
):
    """A program to export.

    about: what tells it from others with the same expression and shapes.
    values: an array is an input, and so is a list of arrays, with one for each run. The first run
        is the one that is traced. All else, such as a tensor or a module, is part of the model.
    torchscript, dynamo: the opsets to ask of each exporter, or none if it refuses the program.
        By default TorchScript is asked for its newest and for two older ones.
    translations: onnxscript functions for the dynamo exporter, by the operator they stand for.
    in_float64: PyTorch computes the answer in float64, where its float32 is itself too far off.
    """
    inputs = {key: each for key, each in values.items() if isinstance(each, np.ndarray | list)}
    count = max(len(each) if isinstance(each, list) else 1 for each in inputs.values())
    runs = [
        {key: each[run] if isinstance(each, list) else each for key, each in inputs.items()}
        for run in range(count)
    ]
    types = ", ".join(f"{key}: {each.dtype}{list(each.shape)}" for key, each in runs[0].items())
    name = "; ".join(filter(None, [expression, types, about]))
    if torchscript is None:
        older = Random(name).np.choice(OLDER_OPSETS, 2, replace=False)
        torchscript = [*sorted(older.tolist()), NEWEST_OPSET]
    constants = {key: each for key, each in values.items() if key not in inputs}
    opsets = {"torchscript": torchscript, "dynamo": dynamo}
    translations = translations or {}
    return Program(name, expression, runs, constants, opsets, translations, tolerance, in_float64)


def arguments(**options):
    """Keyword arguments as source text. Those that are None are left out."""
    return ", ".join(f"{key}={value!r}" for key, value in options.items() if value is not None)


def weights(rng, shape):
    return torch.from_numpy(rng.tensor(shape))

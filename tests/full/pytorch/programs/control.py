"""Loops and branches: scripted for the one exporter, and written in onnxscript for the other."""

import numpy as np
import onnxscript
import torch
from onnxscript import FLOAT, INT64
from onnxscript import opset18 as op
from program import program
from sweep import f32, i64


def for_with_break(x):
    for _ in range(10):
        x = x * 2
        if bool(x.sum() > 5):
            break
    return x


def for_with_continue(x):
    for i in range(6):
        if bool(x.sum() > 2 * i):
            continue
        x = x + i
    return x


def while_below(x):
    while bool(x.sum() < 5):
        x = x * 2
    return x


def nested_breaks(x):
    for _ in range(3):
        for _ in range(4):
            x = x + 1
            if bool(x.sum() > 3):
                break
        x = x * 0.75
    return x


def branches(x):
    return x * 2 if bool(x.sum() > 2) else torch.cat([x, x])


def running_sums(x):
    sums = []
    total = torch.zeros_like(x[0])
    for i in range(x.size(0)):
        total = total + x[i]
        sums.append(total)
    return torch.stack(sums)


def growing(x, n):
    for _ in range(int(n)):
        x = torch.cat([x, x[-1:] + 1])
    return x


def written_in_place(x):
    y = torch.zeros_like(x)
    for i in range(x.size(0)):
        y[i] = x[i] * i
    return y


# The loops leave early, run to their end, and leave at once.
STARTS = [f32([1]), f32([1e-4]), f32([9])]


def scripted(rng):
    def export(function, **inputs):
        call = f"{function.__name__}({', '.join(inputs)})"
        compiled = {function.__name__: torch.jit.script(function)}
        return program(call, **inputs, **compiled, torchscript=(11, 13, 17, 20), dynamo=())

    for function in [for_with_break, for_with_continue, while_below, nested_breaks, branches]:
        yield export(function, x=STARTS)
    for function in [running_sums, written_in_place]:
        yield export(function, x=[rng.tensor([rows, 2]) for rows in (3, 1, 5)])
    yield export(growing, x=f32([1, 2]), n=[i64(3), i64(0), i64(1)])


@onnxscript.script(default_opset=op)
def onnx_for_with_break(x: FLOAT) -> FLOAT:
    for _ in range(10):
        x = x * 2.0
        done = op.ReduceSum(x, keepdims=0) > 5.0
        if done:
            break
    return x


@onnxscript.script(default_opset=op)
def onnx_while_below(x: FLOAT) -> FLOAT:
    below = op.ReduceSum(x, keepdims=0) < 5.0
    while below:
        x = x * 2.0
        below = op.ReduceSum(x, keepdims=0) < 5.0
    return x


@onnxscript.script(default_opset=op)
def onnx_doubled(x: FLOAT, n: INT64) -> FLOAT:
    for _ in range(n):
        x = x * 2.0
    return x


def doubled(x, n):
    return x * 2 ** int(n)


def translated(rng):
    """The dynamo exporter traces no loops, so a loop is an operator that onnxscript translates."""

    def export(function, translation, **inputs):
        name = function.__name__
        schema = f"({', '.join(f'Tensor {each}' for each in inputs)}) -> Tensor"
        operator = torch.library.custom_op(
            f"loops::{name}",
            lambda x, *rest: function(x.clone(), *rest),
            mutates_args=(),
            schema=schema,
        )
        operator.register_fake(lambda x, *rest: torch.empty_like(x))
        table = {getattr(torch.ops.loops, name).default: translation}
        call = f"{name}({', '.join(inputs)})"
        return program(call, **inputs, **{name: operator}, translations=table, torchscript=())

    yield export(for_with_break, onnx_for_with_break, x=STARTS)
    yield export(while_below, onnx_while_below, x=STARTS)
    yield export(doubled, onnx_doubled, x=f32([1, 2]), n=[i64(3), i64(0)])


def conditions(rng):
    choice = "torch.cond(x.sum() > 2, lambda x: x * 2, lambda x: x - 1, (x,))"
    yield program(choice, x=STARTS, torchscript=())
    yield program("x.squeeze(0)", "dynamic", x=[np.ones([n, 2], "f") for n in (3, 1)], dynamo=())

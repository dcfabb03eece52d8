"""PyTorch's two exporters, for models that take one tensor."""

from pathlib import Path

import torch
from reference import Array


def torchscript(
    net: torch.nn.Module, example: Array, folder: Path, symbols: dict[int, str] | None = None
) -> None:
    """The tracing exporter. The batch is symbolic, unless `symbols` names the axes that are."""
    torch.onnx.export(
        net.eval(),
        (torch.from_numpy(example),),
        folder / "model.onnx",
        input_names=["input"],
        dynamic_axes={"input": symbols or {0: "batch"}},
        opset_version=17,
        dynamo=False,
    )


def dynamo(net: torch.nn.Module, example: Array, folder: Path) -> None:
    """The exporter built on torch.export, with fixed shapes."""
    torch.onnx.export(
        net.eval(),
        (torch.from_numpy(example),),
        folder / "model.onnx",
        input_names=["input"],
        external_data=False,
        verbose=False,
        dynamo=True,
    )

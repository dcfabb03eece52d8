"""Runs a folder's model.onnx on native onnxruntime, and stores the cases that cases.js reads."""

import json
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Feeds = dict[str, Array]


class Reference:
    """The first case recorded is the one that the benchmark times."""

    def __init__(self, folder: Path, optimized: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        if not optimized:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(folder / "model.onnx", options)
        self.folder = folder
        self.cases: list[object] = []

    def run(self, feeds: Feeds) -> Feeds:
        names = [output.name for output in self.session.get_outputs()]
        return dict(zip(names, self.session.run(names, feeds), strict=True))

    def record(self, feeds: Feeds) -> Feeds:
        outputs = self.run(feeds)
        self.cases.append(
            {"inputs": self._store("input", feeds), "outputs": self._store("output", outputs)}
        )
        (self.folder / "cases.json").write_text(json.dumps(self.cases))
        return outputs

    def _store(self, role: str, values: Feeds) -> dict[str, object]:
        return {
            name: self._store_value(f"case{len(self.cases)}-{role}{index}.bin", value)
            for index, (name, value) in enumerate(values.items())
        }

    def _store_value(self, file: str, value: Array | list[dict[Any, float]]) -> object:
        if isinstance(value, list):
            return {"maps": [list(row.items()) for row in value]}
        if value.dtype == np.object_:
            return {"type": "string", "dims": value.shape, "strings": value.ravel().tolist()}
        (self.folder / file).write_bytes(value.tobytes())
        return {"type": value.dtype.name, "dims": value.shape, "file": file}


def record(folder: Path, *cases: Feeds, optimized: bool = False) -> None:
    reference = Reference(folder, optimized)
    for feeds in cases:
        reference.record(feeds)


def present_as_past(outputs: Feeds) -> Feeds:
    """The key-value cache that a decoder gave, named as its next step takes it."""
    return {
        name.replace("present", "past_key_values"): value
        for name, value in outputs.items()
        if name.startswith("present")
    }

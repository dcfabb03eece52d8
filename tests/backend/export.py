"""Writes onnx's backend suite as portable cases: export.py OUTPUT [architectures | RELEASE]

By default it is that of the installed onnx. An older release's wheel has its cases as files.
"""

import json
import subprocess
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path

import numpy as np
from case_format import dtype, encode_case, feed_names, write_lines
from onnx.backend.test.loader import DATA_DIR, load_model_tests

import onnx
from onnx import numpy_helper

STORED_KINDS = ["node", "simple", "pytorch-converted", "pytorch-operator"]
READERS = {
    "tensor_type": (onnx.TensorProto, numpy_helper.to_array),
    "sequence_type": (onnx.SequenceProto, numpy_helper.to_list),
    "optional_type": (onnx.OptionalProto, numpy_helper.to_optional),
}


def read_values(folder, prefix, infos):
    values = []
    for index, info in enumerate(infos):
        message, convert = READERS[info.type.WhichOneof("value")]
        value = convert(message.FromString((folder / f"{prefix}_{index}.pb").read_bytes()))
        # Up to onnx 1.18, the files hold the bits of bfloat16 as uint16.
        is_bfloat16 = info.type.tensor_type.elem_type == onnx.TensorProto.BFLOAT16
        values.append(value.view(dtype("bfloat16")) if is_bfloat16 else value)
    return values


def read_tolerance(folder):
    file = folder / "data.json"
    given = json.loads(file.read_text()) if file.exists() else {}
    return {"rtol": given.get("rtol", 1e-3), "atol": given.get("atol", 1e-7)}


def fed_inputs(model):
    return [info for info in model.graph.input if info.name in feed_names(model)]


def stored_cases(data):
    for kind in STORED_KINDS:
        for file in sorted(data.glob(f"{kind}/*/model.onnx")):
            model = onnx.load(file)
            data_sets = [
                (
                    read_values(folder, "input", fed_inputs(model)),
                    read_values(folder, "output", model.graph.output),
                )
                for folder in sorted(file.parent.glob("test_data_set_*"))
            ]
            name = f"{kind}/{file.parent.name}"
            yield encode_case(name, model, data_sets, read_tolerance(file.parent))


def installed_suite():
    # The cases overflow and divide by zero on purpose.
    with warnings.catch_warnings(action="ignore"):
        node_cases = load_model_tests(kind="node")
    for case in sorted(node_cases, key=lambda case: case.name):
        tolerance = {"rtol": case.rtol, "atol": case.atol}
        yield encode_case(f"node/{case.name}", case.model, case.data_sets, tolerance)
    yield from stored_cases(Path(DATA_DIR))


def architectures():
    """The light models make their weights themselves. Their input is a ramp from 0 to 1."""
    data = Path(DATA_DIR)
    for file in sorted(data.glob("light/*.onnx")):
        model = onnx.load(file)
        name = file.stem.replace("light_", "test_")
        (info,) = fed_inputs(model)
        shape = [dim.dim_value or 1 for dim in info.type.tensor_type.shape.dim]
        ramp = (np.arange(np.prod(shape)).reshape(shape) / np.prod(shape)).astype(np.float32)
        outputs = read_values(file.parent, f"{file.stem}_output", model.graph.output)
        tolerance = read_tolerance(data / "real" / name)
        yield encode_case(f"real/{name}", model, [([ramp], outputs)], tolerance)


def older_suite(release):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        # Nothing of the wheel is run, so one platform's serves all.
        wheel = ["--only-binary=:all:", "--python-version=3.10", "--platform=win_amd64"]
        download = ["download", "--quiet", "--no-deps", *wheel, "--dest", temporary]
        subprocess.run([sys.executable, "-m", "pip", *download, f"onnx=={release}"], check=True)
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as archive:
            archive.extractall(folder)
        yield from stored_cases(folder / "onnx" / "backend" / "test" / "data")


match sys.argv[1:]:
    case [output]:
        write_lines(output, installed_suite())
    case [output, "architectures"]:
        write_lines(output, architectures())
    case [output, release]:
        write_lines(output, older_suite(release))

"""Has onnxruntime save the models of cases in its .ort format: ort_format.py OUTPUT CASES STEP

Every STEP-th case is written for each way of converting, unless it comes out as for an earlier way.
Its outputs are those that onnxruntime gives for that file.
"""

import base64
import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import onnxruntime
from case_format import decode_value, encode_values, write_lines
from onnxruntime_answers import typed

LEVELS = onnxruntime.GraphOptimizationLevel
# onnxruntime's converter has two styles. "Runtime" only notes the optimizations above basic.
WAYS = {
    "disabled": (LEVELS.ORT_DISABLE_ALL, ""),
    "basic": (LEVELS.ORT_ENABLE_BASIC, ""),
    "extended": (LEVELS.ORT_ENABLE_EXTENDED, ""),
    "fixed": (LEVELS.ORT_ENABLE_ALL, ""),
    "runtime": (LEVELS.ORT_ENABLE_ALL, "save"),
}


def options_at(level):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = level
    options.intra_op_num_threads = 1
    return options


def converted(model, way):
    """The .ort file for a model's bytes or path."""
    level, style = WAYS[way]
    with tempfile.TemporaryDirectory() as folder:
        options = options_at(level)
        options.optimized_model_filepath = str(Path(folder, "model.ort"))
        options.add_session_config_entry("optimization.minimal_build_optimizations", style)
        # The converter leaves this one out too, unless it is told that the target is x86-64.
        onnxruntime.InferenceSession(model, options, disabled_optimizers=["NchwcTransformer"])
        return Path(options.optimized_model_filepath).read_bytes()


def with_file(case, way, file):
    session = onnxruntime.InferenceSession(file, options_at(LEVELS.ORT_DISABLE_ALL))
    data_sets = []
    for data in case["dataSets"]:
        feeds = {name: decode_value(value) for name, value in data["inputs"].items()}
        results = zip(session.get_outputs(), session.run(None, feeds), strict=True)
        outputs = encode_values({info.name: typed(y, info.type) for info, y in results})
        data_sets.append({**data, "outputs": outputs})
    model = base64.b64encode(file).decode()
    return {**case, "name": f"{case['name']} ({way})", "model": model, "dataSets": data_sets}


def variants(case, path=None):
    """It is empty for a model that onnxruntime cannot run, or cannot save in this format."""
    onnxruntime.set_default_logger_severity(4)
    found = {}
    for way in WAYS:
        try:
            file = converted(path or base64.b64decode(case["model"]), way)
            if len(file) not in found:
                found[len(file)] = with_file(case, way, file)
        except Exception:
            break
    return list(found.values())


def all_variants(cases):
    """onnxruntime runs in a process of its own, since some cases make it crash."""
    worker = ProcessPoolExecutor(1)
    for case in cases:
        try:
            yield from worker.submit(variants, case).result()
        except BrokenProcessPool:
            worker = ProcessPoolExecutor(1)
    worker.shutdown()


if __name__ == "__main__":
    lines = Path(sys.argv[2]).read_text().splitlines()[:: int(sys.argv[3])]
    write_lines(sys.argv[1], all_variants(map(json.loads, lines)))

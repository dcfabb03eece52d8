"""Writes native onnxruntime's answer to each case: onnxruntime_answers.py OUTPUT CASES

A line is {outputs: [{name: value}]} with an item for each data set, or {refusal: text}.
"""

import base64
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context

import onnxruntime
from case_format import decode_value, dtype, encode_values, write_lines


def typed(value, declared):
    """onnxruntime hands over 8-bit floats as bytes."""
    is_float8 = declared.startswith("tensor(float8")
    return value.view(dtype(declared[len("tensor(") : -1])) if is_float8 else value


def answer(case):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    onnxruntime.set_default_logger_severity(4)
    try:
        session = onnxruntime.InferenceSession(base64.b64decode(case["model"]), options)
        outputs = []
        for data in case["dataSets"]:
            feeds = {name: decode_value(value) for name, value in data["inputs"].items()}
            results = zip(session.get_outputs(), session.run(None, feeds), strict=True)
            outputs.append(encode_values({info.name: typed(y, info.type) for info, y in results}))
    except Exception as error:
        return {"refusal": str(error)}
    return {"outputs": outputs}


def new_worker():
    """A fork could inherit a lock that another thread holds, and wait for it forever."""
    return ProcessPoolExecutor(1, get_context("spawn"))


def answers(cases):
    """onnxruntime runs in a process of its own, since some cases make it crash."""
    worker = new_worker()
    for case in cases:
        try:
            yield worker.submit(answer, case).result()
        except BrokenProcessPool:
            yield {"refusal": "onnxruntime crashed"}
            worker = new_worker()
    worker.shutdown()


if __name__ == "__main__":
    with open(sys.argv[2]) as lines:
        write_lines(sys.argv[1], answers(map(json.loads, lines)))

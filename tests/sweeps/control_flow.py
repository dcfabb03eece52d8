"""Loop, Scan and the operators on sequences, against Python's loops and lists."""

import numpy as np
from sweep import case, element_types, graph_case, i64, in_one_session, node, opsets

from onnx import TensorProto, helper

FLOAT, INT64, BOOL = TensorProto.FLOAT, TensorProto.INT64, TensorProto.BOOL


def _body(nodes, inputs, outputs):
    def infos(types):
        return [helper.make_tensor_value_info(name, kind, None) for name, kind in types.items()]

    return helper.make_graph(nodes, "body", infos(inputs), infos(outputs))


def loop_with_a_count_a_condition_and_a_capture(rng):
    steps = [
        node("Add", "sum, step", "next"),
        node("Less", "i, last", "again"),
        node("Neg", "next", "row"),
    ]
    body = _body(
        steps, {"i": INT64, "on": BOOL, "sum": FLOAT}, {"again": BOOL, "next": FLOAT, "row": FLOAT}
    )
    body.input[0].type.tensor_type.shape.SetInParent()
    body.input[1].type.tensor_type.shape.SetInParent()

    def run(opset, has_count):
        count, last, shape = rng.int(1, 20), rng.int(0, 20), rng.shape(rng.int(0, 2), 0, 3)
        x, step = rng.tensor(shape), rng.tensor(shape)
        turns = min(count, last + 1) if has_count else last + 1
        sums = np.stack([x + np.float64(i + 1) * step for i in range(turns)])
        inputs = {"x": x, "step": step, "last": i64(last), "go": np.array(True)}
        inputs |= {"count": i64(count)} if has_count else {}
        loop = node("Loop", ["count" * has_count, "go", "x"], "y, rows", {"body": body})
        return graph_case([loop], opset, inputs, ["y", "rows"], expected=(sums[-1], -sums))

    for opset in opsets("Loop"):
        for has_count in (False, True):
            yield in_one_session(*[run(max(opset, 9), has_count) for _ in range(3)])


def scan_along_any_axis_in_either_direction(rng):
    steps = [node("Add", "sum, item", "next"), node("Identity", "next", "row")]
    body = _body(steps, {"sum": FLOAT, "item": FLOAT}, {"next": FLOAT, "row": FLOAT})
    for opset in opsets("Scan")[1:] * 3:
        x = rng.tensor(rng.shape(rng.int(1, 4)))
        axis, output_axis = rng.ints(2, -x.ndim if opset >= 11 else 0, x.ndim - 1)
        direction, output_direction = rng.ints(2, 0, 1)
        items = np.moveaxis(x, axis, 0)[:: 1 - 2 * direction]
        start = rng.tensor(items.shape[1:])
        sums = start + items.cumsum(0, np.float64)
        attrs = {
            "body": body,
            "num_scan_inputs": 1,
            "scan_input_axes": [axis],
            "scan_input_directions": [direction],
            "scan_output_axes": [output_axis],
            "scan_output_directions": [output_direction],
        }
        rows = np.moveaxis(sums[:: 1 - 2 * output_direction], 0, output_axis)
        yield case("Scan", opset, [start, x], attrs, expected=(sums[-1], rows))
    for direction in (0, 1):
        start, x = rng.tensor([3, 2]), rng.tensor([3, 4, 2])
        lengths = i64(rng.ints(3, 1, 4))
        rows = np.zeros(x.shape)
        for i, length in enumerate(lengths):
            rows[i, :length] = start[i] + x[i, :length][:: 1 - 2 * direction].cumsum(0)
        attrs = {"body": body, "num_scan_inputs": 1, "directions": [direction]}
        expected = (rows[range(3), lengths - 1], rows)
        yield case("Scan", 8, [lengths, start, x], attrs, expected=expected)


def editing_sequences(rng):
    for element_type in element_types("SequenceConstruct", 11):
        items = [rng.tensor(rng.shape(2, 0, 3), element_type) for _ in range(rng.int(1, 4))]
        item = rng.tensor([2, 2], element_type)
        place = rng.axis(len(items))
        position = np.array(place, rng.pick([np.int32, np.int64]))
        before, after = items[:place], items[place:]
        yield case("SequenceConstruct", 11, items, expected=items)
        yield case("SequenceLength", 11, [items], expected=i64(len(items)))
        yield case("SequenceAt", 11, [items, position], expected=items[place])
        yield case("SequenceInsert", 11, [items, item, position], expected=[*before, item, *after])
        yield case("SequenceInsert", 11, [items, item], expected=[*items, item])
        yield case("SequenceErase", 11, [items, position], expected=before + after[1:])


def splitting_and_joining(rng):
    for element_type in element_types("SplitToSequence", 11):
        x = rng.tensor(rng.shape(rng.int(1, 3), 2, 5), element_type)
        axis = rng.axis(x.ndim)
        length, attrs = x.shape[axis], {"axis": axis}
        cuts = sorted(rng.ints(2, 0, length))
        parts = np.split(x, cuts, axis)
        yield case("SplitToSequence", 11, [x, np.diff([0, *cuts, length])], attrs, expected=parts)
        yield case("ConcatFromSequence", 11, [parts], attrs, expected=x)
        pairs = np.split(x, range(2, length, 2), axis)
        yield case("SplitToSequence", 11, [x, i64(2)], attrs, expected=pairs)
        layers = [np.take(x, [i], axis).squeeze(axis) for i in range(length)]
        yield case("SplitToSequence", 11, [x], attrs | {"keepdims": 0}, expected=layers)
        yield case("ConcatFromSequence", 11, [layers], attrs | {"new_axis": 1}, expected=x)

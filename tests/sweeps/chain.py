"""Random graphs of elementwise operators, which the optimizer turns into chains."""

from _operands import any_shape, broadcastable
from sweep import f32, graph_case, in_one_session, node

UNARY = ["Abs", "Erf", "HardSigmoid", "LeakyRelu", "Neg", "Relu", "Sigmoid", "Softsign", "Tanh"]
BINARY = ["Add", "Max", "Min", "Mul", "Sub", "Sum"]
CONSTANTS = {"low": f32(-0.5), "high": f32(1.5), "two": f32(2)}


def _nodes(rng, inputs, length):
    """Each node reads the oldest value that is still unread, so all of them reach the last."""
    values, unread, nodes = list(inputs), list(inputs), []
    while len(nodes) < length or len(unread) > 1:
        first = unread.pop(0) if len(nodes) >= length or rng.chance(0.8) else rng.pick(values)
        result = f"v{len(nodes)}"
        if rng.chance():
            second = unread.pop() if unread and rng.chance() else rng.pick(values)
            nodes.append(node(rng.pick(BINARY), [first, second][:: rng.pick([1, -1])], [result]))
        elif rng.chance(0.8):
            nodes.append(node(rng.pick(UNARY), [first], [result]))
        else:
            operator, others = rng.pick(
                [("Clip", ["low", "high"]), ("Div", ["high"]), ("Pow", ["two"])]
            )
            nodes.append(node(operator, [first, *others], [result]))
        values.append(result)
        unread.append(result)
    return nodes


def _case(rng, nodes, shapes, outputs):
    inputs = {name: rng.tensor(shape, low=-1, high=1) for name, shape in shapes.items()}
    return graph_case(nodes, 18, inputs | CONSTANTS, outputs, constants=list(CONSTANTS))


def random_graphs(rng):
    for _ in range(60):
        shape = any_shape(rng, 1)
        shapes = {f"x{i}": broadcastable(rng, shape) or [1] for i in range(rng.int(1, 4))}
        nodes = _nodes(rng, shapes, rng.pick([2, 3, 5, 8, 20]))
        outputs = {
            nodes[-1].output[0],
            rng.pick(nodes if rng.chance(0.3) else nodes[-1:]).output[0],
        }
        yield _case(rng, nodes, shapes, sorted(outputs))


def as_many_operands_as_a_chain_takes(rng):
    for count in (15, 16, 17):
        shapes = {f"x{i}": rng.pick([[30, 40], [40], [30, 1], []]) for i in range(count)}
        sums = ["x0", *(f"s{i}" for i in range(1, count))]
        nodes = [node("Sub", [f"x{i}", sums[i - 1]], [sums[i]]) for i in range(1, count)]
        yield _case(rng, nodes, shapes, sums[-1:])


def a_gate_that_is_smaller_than_the_result_in_some_runs(rng):
    nodes = [
        node("Sigmoid", "gate", "a"),
        node("Mul", "x, a", "b"),
        node("Add", "b, a", "c"),
        node("Relu", "c", "y"),
    ]
    pairs = [([5, 1], [5, 900]), ([5, 9], [5, 9]), ([5, 9], [1, 9]), ([1, 1], [0, 9])]
    runs = [_case(rng, nodes, {"gate": gate, "x": x}, ["y"]) for gate, x in pairs]
    yield in_one_session(*runs)

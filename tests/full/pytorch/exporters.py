"""PyTorch's two exporters, which give a model for each program."""

import io
from itertools import islice

import torch
from case_format import all_nodes

import onnx


class Together(torch.nn.Module):
    """Several programs side by side, each with inputs and outputs of its own."""

    def __init__(self, programs):
        super().__init__()
        self.programs = programs
        constants = [value for program in programs for value in program.constants.values()]
        self.layers = torch.nn.ModuleList(c for c in constants if isinstance(c, torch.nn.Module))
        self.eval()

    def forward(self, tensors):
        rest = iter(tensors)
        results = (each.evaluate(list(islice(rest, len(each.runs[0])))) for each in self.programs)
        return tuple(tensor for result in results for tensor in result)


def input_names(program, prefix=""):
    return [f"{prefix}{name}" for name in program.runs[0]]


def output_names(program, prefix=""):
    return [f"{prefix}result{index}" for index, _ in enumerate(program.evaluate(program.tensors()))]


def torchscript(program, opset):
    file = io.BytesIO()
    names = input_names(program)
    torch.onnx.export(
        Together([program]),
        (program.tensors(),),
        file,
        input_names=names,
        output_names=output_names(program),
        dynamic_axes=dict(zip(names, program.dynamic_axes(), strict=True)),
        opset_version=opset,
        dynamo=False,
    )
    return onnx.load_from_string(file.getvalue())


def part(model, prefix):
    """The model with only the outputs whose names start with `prefix`, and what they need."""
    graph = model.graph
    outputs = [info for info in graph.output if info.name.startswith(prefix)]
    needed = {info.name for info in outputs}
    nodes = []
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            nodes.insert(0, node)
            needed.update(name for each in all_nodes([node]) for name in each.input if name)
    inputs, initializers, value_info = (
        [item for item in items if item.name in needed]
        for items in (graph.input, graph.initializer, graph.value_info)
    )
    own = onnx.helper.make_graph(nodes, graph.name, inputs, outputs, initializers, None, value_info)
    # This holds stack traces, with the paths of the machine.
    for item in [*all_nodes(own.node), *own.input, *own.output, *own.value_info, *own.initializer]:
        item.ClearField("metadata_props")
    return onnx.helper.make_model(
        own,
        ir_version=model.ir_version,
        opset_imports=model.opset_import,
        functions=model.functions,
        producer_name=model.producer_name,
        producer_version=model.producer_version,
    )


def dynamo(programs, opset):
    """An export takes seconds, so the programs share one, which is then cut into a model each."""
    prefixes = {f"p{index}_": program for index, program in enumerate(programs)}
    axes = [axes for program in programs for axes in program.dynamic_axes()]
    shapes = [dict.fromkeys(each, torch.export.Dim.DYNAMIC) for each in axes]
    try:
        model = torch.onnx.export(
            Together(programs),
            ([tensor for program in programs for tensor in program.tensors()],),
            input_names=[name for key, p in prefixes.items() for name in input_names(p, key)],
            output_names=[name for key, p in prefixes.items() for name in output_names(p, key)],
            dynamic_shapes=(shapes,) if any(axes) else None,
            custom_translation_table={k: f for p in programs for k, f in p.translations.items()},
            opset_version=opset,
            dynamo=True,
            verbose=False,
        ).model_proto
    except Exception as error:
        if len(programs) == 1:
            error.add_note(f"in dynamo-{opset} {programs[0].name}")
            raise
        # Halving finds the program that is at fault.
        half = len(programs) // 2
        return dynamo(programs[:half], opset) + dynamo(programs[half:], opset)
    return [part(model, prefix) for prefix in prefixes]

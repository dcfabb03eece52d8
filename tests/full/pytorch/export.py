"""Turns a file of programs into cases with PyTorch's answers: export.py OUTPUT PROGRAMS.py"""

import inspect
import logging
import os
import re
import runpy
import sys
import warnings
from itertools import batched

import exporters
import torch
from case_format import encode_case, feed_names, write_lines
from sweep_random import Random

PROGRAMS_IN_AN_EXPORT = 40


def programs_of(path):
    """Each public generator function of the file is a sweep, seeded by its name."""
    for name, sweep in runpy.run_path(path, run_name="programs").items():
        if inspect.isgeneratorfunction(sweep) and sweep.__module__ == "programs" and name[0] != "_":
            rng = Random(name)
            torch.manual_seed(rng.int(0, 2**31))
            yield from sweep(rng)


def record(program, exporter, opset, model):
    name = f"{exporter}-{opset} {program.name}"
    # An exporter leaves out the inputs that the graph does not read.
    fed = [re.sub(r"^p\d+_", "", each) for each in feed_names(model)]
    data_sets = [
        ([inputs[each] for each in fed], program.answers(run))
        for run, inputs in enumerate(program.runs)
    ]
    return encode_case(name, model, data_sets, program.tolerance)


def through_torchscript(programs):
    """Old opsets lack many operators, so only the last of a program's opsets must succeed."""
    for program in programs:
        opsets = program.opsets["torchscript"]
        for opset in opsets:
            try:
                model = exporters.torchscript(program, opset)
            except Exception as error:
                if opset == opsets[-1]:
                    error.add_note(f"in torchscript-{opset} {program.name}")
                    raise
            else:
                yield record(program, "torchscript", opset, model)


def through_dynamo(programs):
    for opset in sorted({opset for program in programs for opset in program.opsets["dynamo"]}):
        wanted = [program for program in programs if opset in program.opsets["dynamo"]]
        for batch in batched(wanted, PROGRAMS_IN_AN_EXPORT):
            for program, model in zip(batch, exporters.dynamo(batch, opset), strict=True):
                yield record(program, "dynamo", opset, model)


if __name__ == "__main__":
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    logging.disable(logging.ERROR)
    # TorchScript's C++ prints the graph of each program that an old opset cannot hold.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    programs = list(programs_of(sys.argv[2]))
    write_lines(sys.argv[1], [*through_torchscript(programs), *through_dynamo(programs)])

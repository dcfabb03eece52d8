"""Writes a line for each version of each operator: what a node of it must have, and may have."""

import sys

from case_format import write_lines

import onnx


def attribute(declared):
    default = declared.default_value
    has_default = default.type in (default.INT, default.FLOAT, default.STRING)
    value = onnx.helper.get_attribute_value(default) if has_default else None
    return {
        "type": declared.type.name,
        "required": declared.required,
        "value": value.decode() if isinstance(value, bytes) else value,
    }


def version(schema):
    return {
        "op": f"{schema.domain}.{schema.name}".lstrip("."),
        "domain": schema.domain,
        "since": schema.since_version,
        "deprecated": schema.deprecated,
        "inputs": schema.min_input,
        "outputs": schema.min_output,
        "attributes": {name: attribute(each) for name, each in schema.attributes.items()},
    }


history = sorted(onnx.defs.get_all_schemas_with_history(), key=lambda schema: schema.since_version)
write_lines(sys.argv[1], map(version, history))

"""Writes what model.js needs of onnx: its protobuf schema and the type of every attribute."""

import sys
from pathlib import Path

from case_format import write_lines

import onnx

attributes = {}
for schema in onnx.defs.get_all_schemas_with_history():
    types = attributes.setdefault(f"{schema.domain}.{schema.name}".lstrip("."), {})
    types |= {name: attribute.type.name for name, attribute in schema.attributes.items()}
proto = Path(onnx.__file__).with_name("onnx-ml.proto").read_text()
write_lines(sys.argv[1], [{"proto": proto, "attributes": attributes}])

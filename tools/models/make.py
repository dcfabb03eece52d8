"""Runs one recipe: make.py MODULE NAME FOLDER. index.js knows which module has which name."""

import importlib
import sys
from pathlib import Path

module, name, folder = sys.argv[1:]
Path(folder).mkdir(parents=True, exist_ok=True)
getattr(importlib.import_module(module), name.replace("-", "_"))(Path(folder))

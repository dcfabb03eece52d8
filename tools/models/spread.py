"""Prints how far native onnxruntime is from itself on a model: spread.py FOLDER

For each case, it is the largest relative error of a row of the first output, between the results
with and without onnxruntime's optimizations. agreement.js takes its bounds from these.
"""

import json
import sys
from pathlib import Path

import numpy as np
from reference import Reference

folder = Path(sys.argv[1])
sessions = [Reference(folder, optimized) for optimized in (False, True)]
for case in json.loads((folder / "cases.json").read_text()):
    feeds = {
        name: np.fromfile(folder / stored["file"], stored["type"]).reshape(stored["dims"])
        for name, stored in case["inputs"].items()
    }
    plain, optimized = (next(iter(session.run(feeds).values())) for session in sessions)
    errors = np.linalg.norm(optimized - plain, axis=-1) / np.linalg.norm(plain, axis=-1)
    print(f"{errors.max():.2g}")

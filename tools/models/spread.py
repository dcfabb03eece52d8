"""Prints how far native onnxruntime is from itself on a model: spread.py FOLDER

For each case, it is the largest relative error of a row of the first output, between the results
with and without onnxruntime's optimizations, and then that of a whole output.
agreement.js takes its bounds from these.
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
    plain, optimized = (
        [output.astype(np.float64) for output in session.run(feeds).values()]
        for session in sessions
    )
    rows = np.linalg.norm(optimized[0] - plain[0], axis=-1) / np.linalg.norm(plain[0], axis=-1)
    whole = max(
        np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in zip(optimized, plain, strict=True)
    )
    print(f"{rows.max():.2g} {whole:.2g}")

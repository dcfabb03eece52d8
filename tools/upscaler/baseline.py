"""Halves pictures and enlarges them again, both by bicubic: baseline.py FOLDER PICTURE...

FOLDER gets original-NAME, halved-NAME and bicubic-NAME for each.
"""

import sys
from pathlib import Path

from PIL import Image


def main(folder: Path, *paths: Path) -> None:
    for path in paths:
        picture = Image.open(path).convert("RGB")
        width, height = (extent // 2 for extent in picture.size)
        original = picture.crop((0, 0, 2 * width, 2 * height))
        halved = original.resize((width, height), Image.Resampling.BICUBIC)
        bicubic = halved.resize(original.size, Image.Resampling.BICUBIC)
        for kind, image in {"original": original, "halved": halved, "bicubic": bicubic}.items():
            # An embedded colour profile would have a decoder change the values.
            image.save(folder / f"{kind}-{path.name}", icc_profile=None)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

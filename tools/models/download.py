"""Files from the Hugging Face hub."""

import shutil
from pathlib import Path

from huggingface_hub import hf_hub_download


def hub_file(repository: str, path: str) -> Path:
    return Path(hf_hub_download(repository, path))


def from_hub(repository: str, path: str, folder: Path) -> None:
    shutil.copyfile(hub_file(repository, path), folder / "model.onnx")

"""The files that a job reads, on their way into the store or out of it."""

import hashlib
from pathlib import Path
from typing import IO, Any

from pydantic_core import from_json

FILE, VALUES = "file", "values.json"
COMPANIONS = ("ids", "labels")
NAMES = (FILE, *COMPANIONS, VALUES)


class Inputs:
    """An upload with its companions, or the data of a JSON body, in a scratch folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __contains__(self, name: str) -> bool:
        return (self._folder / name).exists()

    def open(self, name: str) -> IO[bytes]:
        """A new input, to be written."""
        return self.place(name).open("xb")

    def place(self, name: str) -> Path:
        """Where the store puts an input."""
        return self._folder / name

    @property
    def files(self) -> dict[str, Path]:
        return {name: self._folder / name for name in NAMES if name in self}

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.files.values())

    def fingerprint(self, preamble: bytes) -> str:
        digest = hashlib.sha256(preamble)
        for name, path in self.files.items():
            with path.open("rb") as file:
                digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def arguments(self) -> dict[str, Any]:
        """The keywords under which `analyze` takes them."""
        if VALUES in self:
            return from_json((self._folder / VALUES).read_bytes())
        companions = {name: self._folder / name for name in COMPANIONS if name in self}
        return {"path": self._folder / FILE, **companions}

    def without_paths(self, message: str) -> str:
        return message.replace(f"{self._folder}/", "")

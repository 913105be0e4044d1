"""The files that a job reads: in the store, and on their way into it or out of it."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from pydantic_core import from_json

from hopmap_worker.store.objects import Objects
from hopmap_worker.store.records import Request

FILE, VALUES = "file", "values.json"
UPLOADS, FOLDER = "files", "parts"
"""Hold several uploads, each as NUMBER-NAME, and the files of a folder."""
COMPANIONS = ("ids", "labels")
NAMES = (FILE, UPLOADS, FOLDER, *COMPANIONS, VALUES)
KEPT = "kept"
"""Marks that a job's copy of a source, or of another job's input, is complete."""


def is_input(name: str) -> bool:
    """Whether an object of a job is one of its inputs."""
    return name.partition("/")[0] in NAMES


class Inputs:
    """Files with their companions, or the data of a JSON body, in a scratch folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._titles: list[str] = []

    def __contains__(self, name: str) -> bool:
        return (self._folder / name).exists()

    def open(self, name: str) -> IO[bytes]:
        """A new input, to be written."""
        return self.place(name).open("xb")

    def open_upload(self, title: str) -> IO[bytes]:
        """One more file of data. Several keep their order and their names, for messages."""
        plain = "".join(c if c.isprintable() and c not in "/\\" else "_" for c in title)[-60:]
        self._titles.append(f"{UPLOADS}/{len(self._titles) + 1:04}-{plain}")
        if len(self._titles) == 2:
            self.place(FILE).rename(self.place(self._titles[0]))
        return self.open(self._titles[-1] if len(self._titles) > 1 else FILE)

    def place(self, name: str) -> Path:
        """Where the store puts an input."""
        if not is_input(name) or ".." in PurePosixPath(name).parts:
            raise ValueError(f"{name!r} is no name of an input")
        (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self._folder / name

    @property
    def files(self) -> dict[str, Path]:
        tops = [self._folder / name for name in NAMES]
        paths = [path for top in tops for path in (top, *sorted(top.rglob("*"))) if path.is_file()]
        return {path.relative_to(self._folder).as_posix(): path for path in paths}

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
        found: dict[str, Any] = {name: self._folder / name for name in COMPANIONS if name in self}
        if UPLOADS in self:
            found["path"] = sorted((self._folder / UPLOADS).iterdir())
        elif FILE in self or FOLDER in self:
            found["path"] = self._folder / (FILE if FILE in self else FOLDER)
        if VALUES in self:
            found |= from_json((self._folder / VALUES).read_bytes())
        return found

    def without_paths(self, message: str) -> str:
        return message.replace(f"{self._folder}/", "")


class StoredInputs:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects

    @contextmanager
    def new(self) -> Iterator[Inputs]:
        """Somewhere to gather a job's inputs. Nothing of them stays unless they are `put`."""
        with self._objects.scratch.folder() as folder:
            yield Inputs(folder)

    def put(self, job_id: str, inputs: Inputs) -> None:
        for name, file in inputs.files.items():
            self._objects.replace(f"jobs/{job_id}/{name}", file)

    def fetch(self, job_id: str, inputs: Inputs, only: Collection[str] = ()) -> None:
        def fetch(name: str) -> None:
            self._objects.fetch(f"jobs/{job_id}/{name}", inputs.place(name))

        names = [name for name in self._names(job_id) if name in only or not only]
        list(self._objects.each(fetch, names))

    def keep(self, job_id: str, inputs: Inputs) -> None:
        """Give a job its own copy of what it read elsewhere."""
        self.drop(job_id, but=inputs.files)
        self.put(job_id, inputs)
        self._objects.replace(f"jobs/{job_id}/{KEPT}", b"")

    def are_kept(self, job_id: str, request: Request) -> bool:
        if request.keep_input and (request.source or request.input_from):
            return self._objects.modified(f"jobs/{job_id}/{KEPT}") is not None
        return request.keep_input

    def drop(self, job_id: str, but: Collection[str] = ()) -> None:
        for name in self._names(job_id):
            if name not in but:
                self._objects.delete(f"jobs/{job_id}/{name}")

    def _names(self, job_id: str) -> list[str]:
        return list(filter(is_input, self._objects.keys(f"jobs/{job_id}")))

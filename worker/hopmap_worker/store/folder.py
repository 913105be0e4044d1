"""Objects as files. Each is written under a draft name, then linked or renamed into place."""

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import pyarrow as pa

from hopmap.errors import HopmapError
from hopmap.output.saved import Ranges
from hopmap_worker.store.objects import Objects
from hopmap_worker.store.scratch import Scratch

DRAFT = ".draft-"
PIECE_BYTES = 2**20
LASTING_DEPTH = 2
"""Folders deeper than this are removed with their last file."""


class Folder(Objects):
    poll_seconds = 0.002
    lists_in_order = False

    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self.location = str(self.root)
        # On the same file system, so that a file comes and goes by a hard link, without a copy.
        self.scratch = Scratch(self.root / "staging")

    def create(self, key: str, content: bytes, *, durable: bool = True) -> bool:
        path = self.root / key
        with self._draft(path, content, durable) as draft:
            try:
                os.link(draft, path)
            except FileExistsError:
                # Over NFS, a link that worked is reported as a clash if its reply was lost.
                return draft.samefile(path)
        return True

    def replace(self, key: str, content: bytes | Path, *, durable: bool = True) -> None:
        with self._draft(self.root / key, content, durable) as draft:
            draft.replace(self.root / key)

    def read(self, key: str) -> bytes | None:
        try:
            return (self.root / key).read_bytes()
        except FileNotFoundError:
            return None

    def ranges(self, key: str) -> Ranges:
        with pa.memory_map(str(self.root / key)) as file:
            return file.read_buffer()

    def stream(self, key: str) -> tuple[int, Iterator[bytes]]:
        file = (self.root / key).open("rb")
        return os.fstat(file.fileno()).st_size, pieces_of(file)

    def fetch(self, key: str, target: Path) -> None:
        try:
            os.link(self.root / key, target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            shutil.copyfile(self.root / key, target)

    def modified(self, key: str) -> float | None:
        try:
            return (self.root / key).stat().st_mtime
        except FileNotFoundError:
            return None

    def names(self, prefix: str, since: str = "") -> list[str]:
        try:
            names = os.listdir(self.root / prefix)  # noqa: PTH208 (100,000 Paths are slow)
        except FileNotFoundError:
            return []
        return [name for name in names if not name.startswith(DRAFT)]

    def keys(self, prefix: str) -> list[str]:
        top = self.root / prefix
        return [
            Path(folder, name).relative_to(top).as_posix()
            for folder, _, names in os.walk(top)
            for name in names
            if not name.startswith(DRAFT)
        ]

    def delete(self, key: str, *, durable: bool = False) -> None:
        path = self.root / key
        with suppress(FileNotFoundError):
            path.unlink()
            if durable:
                _sync(path.parent)
        if key.count("/") > LASTING_DEPTH:
            with suppress(OSError):
                path.parent.rmdir()

    def delete_below(self, prefix: str) -> None:
        shutil.rmtree(self.root / prefix, ignore_errors=True)

    def connect(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.root.stat().st_mode & stat.S_ISVTX:
            raise HopmapError(f"{self.root} is shared with other users; name a folder inside it")

    def make_private(self, prefixes: Collection[str], *, whole: bool) -> None:
        if whole:
            self.root.chmod(0o700)
        for prefix in prefixes:
            (self.root / prefix).mkdir(exist_ok=True)
            (self.root / prefix).chmod(0o700)
        _sync(self.root)

    @contextmanager
    def _draft(self, path: Path, content: bytes | Path, durable: bool) -> Iterator[Path]:
        draft = path.with_name(DRAFT + secrets.token_hex(8))
        # A large file is synced before it has a draft name, which a killed process would leave.
        if durable and isinstance(content, Path):
            _sync(content)
        try:
            while not _fill(draft, content):
                self._make_folder(path.parent, durable)
            if durable and isinstance(content, bytes):
                _sync(draft)
            yield draft
        finally:
            draft.unlink(missing_ok=True)
        if durable:
            # The folder is gone only if the object has been deleted since.
            with suppress(FileNotFoundError):
                _sync(path.parent)

    def _make_folder(self, folder: Path, durable: bool) -> None:
        # A data directory that has gone, as with its mount, must not come back empty.
        if folder == self.root:
            raise FileNotFoundError(folder)
        if not folder.parent.exists():
            self._make_folder(folder.parent, durable)
        folder.mkdir(mode=0o700, exist_ok=True)
        if durable:
            _sync(folder.parent)


def pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(PIECE_BYTES), b"")


def _fill(draft: Path, content: bytes | Path) -> bool:
    """False if the draft's folder is missing. A deletion may remove it at any time."""
    try:
        if isinstance(content, Path):
            os.link(content, draft)
        else:
            draft.write_bytes(content)
    except FileNotFoundError:
        if isinstance(content, Path) and not content.exists():
            raise
        return False
    return True


def _sync(path: Path) -> None:
    """Make the content of a file, or the entries of a folder, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

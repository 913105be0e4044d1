"""Temporary folders that are removed even if their process is killed."""

import fcntl
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hopmap.errors import HopmapError

LOCKING_SECONDS = 1
"""Longer than it takes from creating a folder to locking it."""
_NAME = re.compile(r"[0-9a-f]{38}")
_LOCK = ".lock"


class Scratch:
    def __init__(self, root: Path) -> None:
        self._root = root

    @property
    def root(self) -> Path:
        return self._root

    @property
    def free_bytes(self) -> int:
        return shutil.disk_usage(self.root).free

    @contextmanager
    def folder(self) -> Iterator[Path]:
        folder = self.root / secrets.token_hex(19)
        folder.mkdir()
        try:
            with (folder / _LOCK).open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def sweep(self) -> None:
        """Remove what killed processes left: the folders that nobody has locked."""
        for folder in self.root.iterdir():
            with suppress(FileNotFoundError, BlockingIOError):
                is_settled = folder.stat().st_mtime < time.time() - LOCKING_SECONDS
                if is_settled and _NAME.fullmatch(folder.name):
                    with suppress(FileNotFoundError), (folder / _LOCK).open("r+") as lock:
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder, ignore_errors=True)


class SystemScratch(Scratch):
    """Two levels inside the system's temporary folder, which others share and cleaners empty."""

    @property
    def root(self) -> Path:
        self._root.parent.mkdir(mode=0o700, exist_ok=True)
        ours = self._root.parent.lstat()
        if ours.st_uid != os.getuid() or ours.st_mode & 0o077:
            raise HopmapError(f"{self._root.parent} is not private; remove it, or set TMPDIR")
        self._root.mkdir(exist_ok=True)
        return self._root

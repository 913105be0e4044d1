"""Temporary folders that are removed even if their process is killed."""

import fcntl
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LOCKING_SECONDS = 1
"""Longer than it takes from creating a folder to locking it."""
_NAME = re.compile(r"[0-9a-f]{38}")
_LOCK = ".lock"


class Scratch:
    def __init__(self, root: Path) -> None:
        self.root = root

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

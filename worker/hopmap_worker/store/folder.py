"""Files that a reader sees whole or not at all, whatever happens to the writer."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

Model = TypeVar("Model", bound=BaseModel)


def sync(*paths: Path) -> None:
    """Make the content of files, or the entries of folders, survive a power cut."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def create(path: Path, content: str, *, durable: bool = True) -> bool:
    """Write `path` unless it exists. Of several racing writers, exactly one gets True."""
    with _draft(path, content, durable) as draft:
        try:
            os.link(draft, path)
        except FileExistsError:
            # Over NFS, a link that worked is reported as a clash if its reply was lost.
            return draft.samefile(path)
    return True


def replace(path: Path, content: str, *, durable: bool = True) -> None:
    with _draft(path, content, durable) as draft:
        draft.replace(path)


def read(path: Path, model: type[Model]) -> Model | None:
    try:
        return model.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None


def names(folder: Path) -> list[str]:
    return os.listdir(folder)  # noqa: PTH208 (a Path for each of 100,000 entries is slow)


@contextmanager
def _draft(path: Path, content: str, durable: bool) -> Iterator[Path]:
    draft = path.with_name(f".{secrets.token_hex(8)}")
    try:
        draft.write_text(content, encoding="utf-8")
        if durable:
            sync(draft)
        yield draft
    finally:
        draft.unlink(missing_ok=True)
    if durable:
        sync(path.parent)

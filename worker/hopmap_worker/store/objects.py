"""The few operations on which the job protocol is built. A folder or a bucket supplies them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from hopmap.output.saved import Ranges
from hopmap_worker.store.scratch import Scratch

Item = TypeVar("Item")
Output = TypeVar("Output")


class Objects(ABC):
    """Named byte strings, which a reader sees whole or not at all. Keys are paths with slashes.

    A write survives a power cut once it has returned, unless it is told not to be `durable`.
    """

    location: str
    """What `--data-dir` calls this place."""
    poll_seconds: float
    """How often it is cheap to look for a change."""
    lists_in_order: bool
    """Whether `names` is quicker if it may start late."""
    failed_at = float("-inf")
    """When a request last went unanswered, by `time.monotonic`."""
    scratch: Scratch
    """Room on this machine for files on their way in or out."""

    @abstractmethod
    def create(self, key: str, content: bytes, *, durable: bool = True) -> bool:
        """Write `key` unless it exists. Of several racing writers, exactly one gets True."""

    @abstractmethod
    def replace(self, key: str, content: bytes | Path, *, durable: bool = True) -> None:
        """Write `key`. A path comes from `scratch` or `fetch`, and its file never changes again."""

    @abstractmethod
    def read(self, key: str) -> bytes | None: ...

    @abstractmethod
    def ranges(self, key: str) -> Ranges:
        """An object that is never replaced, to be read in parts. Raises `FileNotFoundError`."""

    @abstractmethod
    def stream(self, key: str) -> tuple[int, Iterator[bytes]]:
        """The size of an object, and its pieces. Raises `FileNotFoundError` at once."""

    @abstractmethod
    def fetch(self, key: str, target: Path) -> None:
        """Make an object a file in `scratch`. Raises `FileNotFoundError`."""

    @abstractmethod
    def modified(self, key: str) -> float | None:
        """When `key` was written, in seconds since 1970. None if it does not exist."""

    @abstractmethod
    def names(self, prefix: str, since: str = "") -> list[str]:
        """What lies directly below `prefix`, in no order. Names before `since` may be left out."""

    @abstractmethod
    def keys(self, prefix: str) -> list[str]:
        """Every object below `prefix`, relative to it, in no order."""

    @abstractmethod
    def delete(self, key: str, *, durable: bool = False) -> None:
        """Remove an object, if it exists."""

    @abstractmethod
    def delete_below(self, prefix: str) -> None: ...

    def each(self, function: Callable[[Item], Output], items: Sequence[Item]) -> Iterator[Output]:
        """`map`, for a function that mostly waits for these objects."""
        return map(function, items)

    @abstractmethod
    def connect(self) -> None:
        """Raise a `HopmapError` with the remedy if jobs cannot be kept here."""

    @abstractmethod
    def make_private(self, prefixes: Collection[str], *, whole: bool) -> None:
        """Keep other users out of `prefixes`, and out of the `whole` place if it is all ours."""

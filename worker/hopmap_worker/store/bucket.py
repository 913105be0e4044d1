"""Objects in an S3 bucket, reached through the usual `AWS_*` variables."""

import errno
import logging
import mmap
import os
import re
import secrets
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, partial
from pathlib import Path
from typing import IO, Any, TypeVar

import pyarrow as pa
from cachetools import TTLCache
from obstore import exceptions
from obstore.store import S3Store

from hopmap.errors import HopmapError
from hopmap.output.saved import Ranges
from hopmap_worker.problems import StorageUnavailable
from hopmap_worker.processes import in_background
from hopmap_worker.store.location import Address
from hopmap_worker.store.objects import Item, Objects, Output
from hopmap_worker.store.scratch import SystemScratch

log = logging.getLogger(__name__)

Value = TypeVar("Value")

RECORD_SECONDS, TRANSFER_SECONDS = 3, 120
"""How long one request may take: for a record, and for a piece of a file."""
RETRIES = 3
PIECE_BYTES = 2**23
WHOLE_BYTES = 2**22
"""An object this small comes sooner at once than as the several ranges that opening it takes."""
PARALLEL_REQUESTS = 16
CACHE_BYTES, CACHE_SECONDS = 2**32, 60
"""Of the ranges that were read lately. The viewer asks for the same ones at every click."""
LEAST_CACHED_BYTES = CACHE_BYTES // 256
"""What any range counts as, which bounds the number of open files."""


class Bucket(Objects):
    poll_seconds = 0.05
    lists_in_order = True

    def __init__(self, address: Address, local_dir: Path, patience: float = 0) -> None:
        """While the bucket is away, each operation keeps trying for `patience` seconds."""
        self.location, self.scratch = str(address), SystemScratch(local_dir / "staging")
        self._records = _client(address, RECORD_SECONDS)
        self._files = _client(address, TRANSFER_SECONDS)
        self._patience = patience
        self._pool = ThreadPoolExecutor(PARALLEL_REQUESTS)
        self._cache = _RangeCache()

    def create(self, key: str, content: bytes, *, durable: bool = True) -> bool:
        while True:
            try:
                self._call(self._records.put, key, content, mode="create")
            except exceptions.AlreadyExistsError:
                # It may be our own write, repeated after a lost reply, or a rival's that failed.
                if (stored := self.read(key)) is None:
                    continue
                return stored == content
            return True

    def replace(self, key: str, content: bytes | Path, *, durable: bool = True) -> None:
        if isinstance(content, bytes):
            self._call(self._records.put, key, content)
        else:
            # S3 takes at most 10,000 parts.
            piece = max(PIECE_BYTES, content.stat().st_size // 9000)
            self._call(self._files.put, key, content, chunk_size=piece, max_concurrency=4)

    def read(self, key: str) -> bytes | None:
        try:
            return self._call(lambda: bytes(self._records.get(key).bytes()))
        except FileNotFoundError:
            return None

    def ranges(self, key: str) -> Ranges:
        return self._object(key)

    def stream(self, key: str) -> tuple[int, Iterator[bytes]]:
        stored = self._object(key)
        return stored.size, map(bytes, self.pieces(stored, 0, stored.size))

    def fetch(self, key: str, target: Path) -> None:
        stored = self._object(key)
        with target.open("wb") as file:
            file.writelines(self.pieces(stored, 0, stored.size))

    def modified(self, key: str) -> float | None:
        try:
            return self._call(self._records.head, key)["last_modified"].timestamp()
        except FileNotFoundError:
            return None

    def names(self, prefix: str, since: str = "") -> list[str]:
        if since:
            # The offset itself is left out, so it is cut short.
            pages = partial(self._records.list, prefix, offset=f"{prefix}/{since[:-1]}")
            found = self._call(lambda: pages().collect())
            return list({e["path"].removeprefix(f"{prefix}/").partition("/")[0] for e in found})
        listing = self._call(self._records.list_with_delimiter, prefix)
        keys = [*listing["common_prefixes"], *(entry["path"] for entry in listing["objects"])]
        return [key.rpartition("/")[2] for key in keys]

    def keys(self, prefix: str) -> list[str]:
        return [key for key, _ in self.sizes(prefix)]

    def sizes(self, prefix: str, most: int | None = None) -> list[tuple[str, int]]:
        """`keys` with their sizes in bytes. The listing stops once it has more than `most`."""

        def listed() -> list[tuple[str, int]]:
            found: list[tuple[str, int]] = []
            for page in self._records.list(prefix, chunk_size=1000):
                found += [(e["path"].removeprefix(f"{prefix}/"), e["size"]) for e in page]
                if most is not None and len(found) > most:
                    break
            return found

        return self._call(listed)

    def delete(self, key: str, *, durable: bool = False) -> None:
        self._call(self._records.delete, key)

    def delete_below(self, prefix: str) -> None:
        self._cache.forget(f"{prefix}/")
        if keys := self.keys(prefix):
            self._call(self._records.delete, [f"{prefix}/{key}" for key in keys])

    def each(self, function: Callable[[Item], Output], items: Sequence[Item]) -> Iterator[Output]:
        for start in range(0, len(items), PARALLEL_REQUESTS):
            yield from self._pool.map(function, items[start : start + PARALLEL_REQUESTS])

    def connect(self) -> None:
        self.scratch.sweep()
        key = f".probe-{secrets.token_hex(8)}"
        try:
            self.create(key, b"first")
            is_exclusive = not self.create(key, b"second")
            self.delete(key)
        except OSError as error:
            raise HopmapError(
                f"{self.location} cannot be written ({error}); check that the "
                "bucket exists, and the AWS_* variables"
            ) from None
        if not is_exclusive:
            raise HopmapError(
                f"{self.location} ignores If-None-Match, so a job could end twice; use a server "
                "with conditional writes"
            )

    def make_private(self, prefixes: Collection[str], *, whole: bool) -> None:
        """The bucket's own policy says who may read it."""

    def pieces(self, stored: "_Object", offset: int, length: int) -> Iterator[Any]:
        """A range of one version of an object."""
        for start in range(offset, offset + length, PIECE_BYTES):
            end = min(start + PIECE_BYTES, offset + length)
            options: Any = {"range": (start, end), "if_match": stored.version}
            yield self._call(lambda o: self._files.get(stored.key, options=o).bytes(), options)

    def cached(self, stored: "_Object", offset: int, length: int) -> pa.Buffer:
        def download() -> pa.Buffer:
            with tempfile.TemporaryFile(dir=self.scratch.root) as file:
                file.writelines(self.pieces(stored, offset, length))
                return _mapped(file)

        return self._cache.get((stored.key, stored.version, offset, length), download)

    def _object(self, key: str) -> "_Object":
        head = self._call(self._records.head, key)
        return _Object(self, key, head["e_tag"], head["size"])

    def _call(self, request: Callable[..., Value], *arguments: Any, **keywords: Any) -> Value:
        """One request, with failures as the `OSError` that a folder would raise."""
        deadline, retries = time.monotonic() + self._patience, RETRIES
        while True:
            try:
                return request(*arguments, **keywords)
            except exceptions.AlreadyExistsError:
                raise
            except (exceptions.BaseError, OSError) as error:
                # MinIO hangs up after a write that it refuses, which can cut off the next request.
                # obstore will not repeat a conditional write, but `create` knows its own.
                if "kind: Interrupted" in str(error) and (retries := retries - 1) >= 0:
                    continue
                # obstore gives the server's own code only within its text.
                code = re.search(r"<Code>(\w+)</Code>", str(error))
                cause = code[1] if code else str(error).partition("\n")[0]
                if isinstance(error, FileNotFoundError) and cause != "NoSuchBucket":
                    raise
                if code and cause.endswith(("StorageFull", "QuotaExceeded")):
                    raise OSError(errno.ENOSPC, "The bucket is full") from error
                self.failed_at = time.monotonic()
                is_refusal = isinstance(error, FileNotFoundError | exceptions.PermissionDeniedError)
                if is_refusal or self.failed_at >= deadline:
                    log.warning("%s cannot be used: %s", self.location, cause)
                    raise StorageUnavailable(cause) from error
            time.sleep(1)


@dataclass(frozen=True)
class _Object:
    bucket: Bucket
    key: str
    version: str | None
    size: int

    def slice(self, offset: int, length: int) -> pa.Buffer:
        if self.size <= WHOLE_BYTES:
            return self.bucket.cached(self, 0, self.size).slice(offset, length)
        return self.bucket.cached(self, offset, length)


@dataclass
class _Entry:
    size: int
    lock: threading.Lock
    content: pa.Buffer | None = None


class _RangeCache:
    """Ranges in nameless files, so that they take no memory and end with the process."""

    def __init__(self) -> None:
        self._entries: TTLCache = TTLCache(CACHE_BYTES, CACHE_SECONDS, getsizeof=lambda e: e.size)
        self._lock = threading.Lock()
        self._start_expiring = cache(partial(in_background, self._expire_forever))

    def get(self, name: tuple[str, Any, int, int], download: Callable[[], pa.Buffer]) -> pa.Buffer:
        size = min(max(name[-1], LEAST_CACHED_BYTES), CACHE_BYTES // 2)
        with self._lock:
            self._start_expiring()
            # Storing it again restarts its time.
            entry = self._entries[name] = self._entries.get(name, _Entry(size, threading.Lock()))
        # A page asks for many columns at once, and they share one download.
        with entry.lock:
            if entry.content is None:
                entry.content = download()
            return entry.content

    def forget(self, prefix: str) -> None:
        with self._lock:
            for name in [name for name in self._entries if name[0].startswith(prefix)]:
                self._entries.pop(name, None)

    def _expire_forever(self) -> None:
        while True:
            time.sleep(CACHE_SECONDS / 4)
            with self._lock:
                self._entries.expire()


def _mapped(file: IO[bytes]) -> pa.Buffer:
    file.flush()
    return pa.py_buffer(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) if file.tell() else b"")


def _client(address: Address, seconds: float) -> S3Store:
    endpoints = [value for name, value in os.environ.items() if name.startswith("AWS_ENDPOINT")]
    return S3Store(
        address.bucket,
        prefix=address.key or None,
        client_options={
            "allow_http": any(endpoint.startswith("http://") for endpoint in endpoints),
            "connect_timeout": timedelta(seconds=RECORD_SECONDS),
            "timeout": timedelta(seconds=seconds),
        },
        retry_config={"max_retries": RETRIES, "retry_timeout": timedelta(seconds=seconds)},
    )

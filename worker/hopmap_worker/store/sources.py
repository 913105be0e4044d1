"""Inputs that a worker reads from a bucket, under the prefixes that the operator allows."""

from contextlib import suppress

from hopmap.errors import InvalidInput, LimitExceeded
from hopmap_worker.problems import Refusal, StorageUnavailable
from hopmap_worker.settings import Settings
from hopmap_worker.store.bucket import Bucket
from hopmap_worker.store.inputs import FILE, FOLDER, Inputs
from hopmap_worker.store.location import Address

MAX_PARTS = 10_000
# A missing bucket looks like an outage, and a misspelt name should not keep its sender waiting.
PATIENCE_SECONDS = 10


def allowed_source(settings: Settings, source: str) -> Address:
    try:
        address = Address.parse(source)
    except ValueError as error:
        raise InvalidInput(f"source={source!r:.200} is not valid: {error}") from None
    if not any(prefix.holds(address) for prefix in settings.sources):
        raise InvalidInput(
            f"source={source!r:.200} is under no prefix that this server may read; upload the "
            "file, or ask the operator to add its prefix to HOPMAP_SOURCES"
        )
    own = settings.data_dir
    if isinstance(own, Address) and (own.holds(address) or address.holds(own)):
        raise InvalidInput(
            f"source={source!r:.200} overlaps the server's own data; to run a job's input again, "
            "use input_from"
        )
    return address


def fetch_source(settings: Settings, source: str, inputs: Inputs) -> None:
    """Copy one object, or all that lie below it as a folder of parts."""
    address = allowed_source(settings, source)
    bucket = Bucket(Address((address.bucket,)), settings.local_dir, PATIENCE_SECONDS)
    try:
        files = _files(bucket, address)
        if (size := sum(size for _, _, size in files)) > settings.max_upload_bytes:
            raise LimitExceeded(
                f"{address} has {size:,} bytes, past the limit of {settings.max_upload_bytes:,}; "
                "send less or raise HOPMAP_MAX_UPLOAD_BYTES"
            )
        list(bucket.each(lambda file: bucket.fetch(file[0], inputs.place(file[1])), files))
    except (StorageUnavailable, FileNotFoundError):
        raise Refusal(
            "source_unavailable",
            f"{address} could not be read: its bucket is missing, refuses the server's keys or "
            "does not answer, or it changed meanwhile; check it and submit the job again",
        ) from None


def _files(bucket: Bucket, address: Address) -> list[tuple[str, str, int]]:
    """The key, the name as an input, and the size of each."""
    with suppress(FileNotFoundError):
        if address.key and (size := bucket.ranges(address.key).size):
            return [(address.key, FILE, size)]
    listed = bucket.sizes(address.key, MAX_PARTS)
    if len(listed) > MAX_PARTS:
        raise LimitExceeded(f"{address} holds over {MAX_PARTS:,} files; write fewer, larger parts")
    # An empty object marks a folder or a finished export.
    files = [
        (f"{address.key}/{name}".removeprefix("/"), f"{FOLDER}/{name}", size)
        for name, size in listed
        if size
    ]
    if not files:
        raise InvalidInput(f"there is nothing at {address}; name a file or a folder of parts")
    return files

"""A multipart form, read as a stream."""

from collections.abc import Callable, Iterator

from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.sansio.multipart import (
    NEED_DATA,
    Data,
    Epilogue,
    Event,
    Field,
    File,
    MultipartDecoder,
)

from hopmap_worker.problems import Refusal

MAX_PARTS = 1000
MAX_FIELD_BYTES = 2**20
"""Of all the fields together."""
CHUNK_BYTES = 2**18
UPLOAD_HINT = "upload a file as a form, as with curl -F file=@PATH"

Read = Callable[[int], bytes]


def form_parts(read: Read, boundary: bytes) -> Iterator[tuple[Field | File, Iterator[bytes]]]:
    """Each part's headers, and its content in pieces, none of which is empty."""
    events = _events(read, boundary)
    for event in events:
        if isinstance(event, Field | File):
            yield event, _content(events)


def field_text(pieces: Iterator[bytes], used: int) -> str:
    """`used` is the length of the fields before this one."""
    content = bytearray()
    for piece in pieces:
        content += piece
        if used + len(content) > MAX_FIELD_BYTES:
            raise _too_large()
    return content.decode(errors="replace")


def _content(events: Iterator[Event]) -> Iterator[bytes]:
    for event in events:
        assert isinstance(event, Data)
        if event.data:
            yield event.data
        if not event.more_data:
            return


def _events(read: Read, boundary: bytes) -> Iterator[Event]:
    decoder = MultipartDecoder(boundary, MAX_FIELD_BYTES, max_parts=MAX_PARTS)
    try:
        for chunk in _chunks(read, b"--" + boundary):
            decoder.receive_data(chunk)
            for event in iter(decoder.next_event, NEED_DATA):
                if isinstance(event, Epilogue):
                    return
                yield event
    except RequestEntityTooLarge:
        raise _too_large() from None
    except ValueError:
        raise Refusal("bad_request", f"the form is malformed; {UPLOAD_HINT}") from None


def _chunks(read: Read, delimiter: bytes) -> Iterator[bytes | None]:
    """The body, never cut within a delimiter or the two bytes on either side of it, then None.

    Given such a cut, Werkzeug from 3.1.4 on can add a carriage return to the part before it.
    """
    held, reach = b"", len(delimiter) + 2
    while chunk := read(CHUNK_BYTES):
        held += chunk
        cut = len(held) - reach
        if (near := held.find(delimiter, max(0, cut - reach))) >= 0:
            cut = min(cut, near - 2)
        if cut > 0:
            yield held[:cut]
            held = held[cut:]
    yield held
    yield None


def _too_large() -> Refusal:
    return Refusal(
        "too_large",
        f"a form is limited to {MAX_PARTS:,} parts, and to {MAX_FIELD_BYTES:,} bytes, "
        f"files aside; {UPLOAD_HINT}",
    )

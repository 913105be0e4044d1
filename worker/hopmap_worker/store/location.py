"""Where data lies: a folder, or an address in an S3 bucket."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

SCHEME = "s3://"


@dataclass(frozen=True)
class Address:
    """A bucket, then the segments of a key. They are taken literally, with no percent-decoding."""

    segments: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        segments = tuple(text.removeprefix(SCHEME).removesuffix("/").split("/"))
        if not text.startswith(SCHEME):
            raise ValueError("write it as s3://BUCKET/KEY")
        # Some servers resolve these, which would lead out of a prefix.
        if {"", ".", ".."} & set(segments) or "\\" in text or not text.isprintable():
            raise ValueError("write it with no '.', '..', '//', backslash or control character")
        return cls(segments)

    def __str__(self) -> str:
        return SCHEME + "/".join(self.segments)

    @property
    def bucket(self) -> str:
        return self.segments[0]

    @property
    def key(self) -> str:
        return "/".join(self.segments[1:])

    def holds(self, other: "Address") -> bool:
        return other.segments[: len(self.segments)] == self.segments


def parse_location(value: str | Path | Address) -> Path | Address:
    if isinstance(value, str):
        return Address.parse(value) if "://" in value else Path(value)
    return value

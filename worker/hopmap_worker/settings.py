"""What an operator can set. Each setting is read from its `HOPMAP_*` environment variable."""

import hashlib
import os
import re
import tempfile
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    Field,
    NonNegativeInt,
    PlainValidator,
    PositiveFloat,
    PositiveInt,
    RedisDsn,
    SecretStr,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import NoDecode

from hopmap.options import CommaSeparated
from hopmap.runtime.limits import Limits
from hopmap.runtime.machine import usable_memory
from hopmap_worker.queue.redis_url import celery_settings
from hopmap_worker.store.location import Address, parse_location

URL_PREFIX = r"^(/[\w~-][\w.~-]*)*/?$"
TEAM = re.compile(r"[\w.-]{1,64}")


class Settings(Limits):
    data_dir: Annotated[Path | Address, NoDecode, PlainValidator(parse_location)] = Path(
        "hopmap-data"
    )
    broker_url: RedisDsn | None = None
    api_token: SecretStr | None = None
    api_tokens: Annotated[list[tuple[str, SecretStr]], NoDecode] = Field(default=[])
    sources: Annotated[
        list[Annotated[Address, PlainValidator(Address.parse)]], NoDecode, CommaSeparated
    ] = Field(default=[])
    url_prefix: Annotated[str, Field(pattern=URL_PREFIX)] = ""
    threads: PositiveInt | None = None
    lease_seconds: Annotated[float, Field(ge=1)] = 10
    stall_seconds: PositiveFloat = 60
    retention_seconds: PositiveFloat | None = None
    small_job_bytes: NonNegativeInt = 2**20

    max_upload_bytes: PositiveInt = 16 * 2**30
    max_json_bytes: PositiveInt = 16 * 2**20
    max_json_depth: Annotated[int, Field(ge=3, le=200)] = 8
    max_queue_length: PositiveInt = 1000
    max_job_seconds: PositiveFloat = 6 * 3600
    max_job_memory_bytes: PositiveInt = Field(default_factory=lambda: usable_memory() * 4 // 5)

    @property
    def tokens(self) -> list[tuple[str | None, SecretStr]]:
        """Each with its team. The one with none sees every job."""
        return [*self.api_tokens, *([(None, self.api_token)] if self.api_token else [])]

    @property
    def needs_token(self) -> bool:
        return bool(self.tokens)

    @property
    def team_queue_length(self) -> int:
        return max(1, self.max_queue_length // len({team for team, _ in self.api_tokens} or {""}))

    @property
    def local_dir(self) -> Path:
        """For what needs a disk: the data directory, or a stand-in for a bucket on this machine."""
        if isinstance(self.data_dir, Path):
            return self.data_dir.absolute()
        place = f"{os.environ.get('AWS_ENDPOINT_URL')} {self.data_dir}".encode()
        name = f"hopmap-{os.getuid()}-{hashlib.sha256(place).hexdigest()[:16]}"
        return Path(tempfile.gettempdir(), name)

    @field_validator("broker_url")
    @classmethod
    def _refuse_unusable(cls, url: RedisDsn | None) -> RedisDsn | None:
        if url is not None:
            celery_settings(str(url))
        return url

    @field_validator("api_token")
    @classmethod
    def _refuse_blank(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and not token.get_secret_value().strip():
            raise ValueError("it is blank")
        return token

    @field_validator("api_tokens", mode="before")
    @classmethod
    def _split_teams(cls, text: Any, info: ValidationInfo) -> Any:
        if not isinstance(text, str):
            return text
        entries = [entry.partition(":") for entry in text.strip().removesuffix(",").split(",")]
        pairs = [(team.strip(), token.strip()) for team, _, token in entries]
        if not all(TEAM.fullmatch(team) and token for team, token in pairs):
            raise ValueError("write it as team:token,team:token, with letters and digits in a team")
        tokens = [token for _, token in pairs]
        if overall := info.data.get("api_token"):
            tokens.append(overall.get_secret_value().strip())
        if len(set(tokens)) < len(tokens):
            raise ValueError("one token is given twice; give each team its own")
        return pairs

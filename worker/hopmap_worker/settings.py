"""What an operator can set. Each setting is read from its `HOPMAP_*` environment variable."""

from pathlib import Path
from typing import Annotated

import psutil
from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    RedisDsn,
    SecretStr,
    field_validator,
)

from hopmap.runtime.limits import Limits

CGROUP_MEMORY_LIMIT = Path("/sys/fs/cgroup/memory.max")


def _most_of_memory() -> int:
    total = psutil.virtual_memory().total
    if CGROUP_MEMORY_LIMIT.exists() and (limit := CGROUP_MEMORY_LIMIT.read_text().strip()) != "max":
        total = min(total, int(limit))
    return total * 4 // 5


class Settings(Limits):
    data_dir: Path = Path("hopmap-data")
    broker_url: RedisDsn | None = None
    api_token: SecretStr | None = None
    threads: PositiveInt | None = None
    lease_seconds: Annotated[float, Field(ge=1)] = 10
    retention_seconds: PositiveFloat | None = None
    small_job_bytes: NonNegativeInt = 2**20

    max_upload_bytes: PositiveInt = 16 * 2**30
    max_json_bytes: PositiveInt = 16 * 2**20
    max_json_depth: Annotated[int, Field(ge=3, le=200)] = 8
    max_queue_length: PositiveInt = 1000
    max_job_seconds: PositiveFloat = 6 * 3600
    max_job_memory_bytes: PositiveInt = Field(default_factory=_most_of_memory)

    @field_validator("api_token")
    @classmethod
    def _refuse_blank(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and not token.get_secret_value().strip():
            raise ValueError("it is blank")
        return token

"""How large an input may be. Each limit is set by its `HOPMAP_*` environment variable."""

from typing import Literal, Self

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from hopmap.errors import HopmapError, LimitExceeded

LimitName = Literal["max_vertices", "max_edges", "max_k", "max_unpacked_bytes"]


class Limits(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="HOPMAP_", env_ignore_empty=True, frozen=True)

    max_vertices: int = Field(default=20_000_000, gt=0, le=1_000_000_000)
    # Both directions of every edge must fit 32-bit offsets.
    max_edges: int = Field(default=500_000_000, gt=0, le=1_000_000_000)
    max_k: int = Field(default=1024, gt=0)
    max_unpacked_bytes: int = Field(default=16 * 2**30, gt=0)

    @classmethod
    def from_environment(cls) -> Self:
        """Raises `HopmapError`, naming the variable, if one is not valid."""
        try:
            return cls()
        except ValidationError as error:
            # The value is left out, because it may be a token or hold a password.
            fault = error.errors()[0]
            name = f"HOPMAP_{fault['loc'][0]}".upper()
            raise HopmapError(f"{name} is not valid: {fault['msg']}") from None

    def check(self, name: LimitName, value: int, what: str) -> None:
        """Refuse `value`, described as `what`, if it is past the limit called `name`."""
        limit = getattr(self, name)
        if value > limit:
            raise LimitExceeded(
                f"{what} is {value:,}, past the limit of {limit:,}; "
                f"send less or raise HOPMAP_{name.upper()}"
            )

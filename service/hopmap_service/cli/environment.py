"""Reads the `HOPMAP_*` variables for a command, which reports a bad one in a line."""

from typing import TypeVar

from pydantic import ValidationError

from hopmap.errors import HopmapError
from hopmap.limits import Limits

Model = TypeVar("Model", bound=Limits)


def from_environment(model: type[Model]) -> Model:
    try:
        return model()
    except ValidationError as error:
        # The value is left out, because it may be a token or hold a password.
        fault = error.errors()[0]
        name = f"HOPMAP_{fault['loc'][0]}".upper()
        raise HopmapError(f"{name} is not valid: {fault['msg']}") from None

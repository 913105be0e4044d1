"""The form in which a stage says what it found."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A part of the `Summary`. Stored jobs hold these, so a new field needs a default."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    def in_words(self) -> list[str]:
        """Lines for the terminal."""
        return []


class Caveat(Section):
    """Something about the input that limits what the result means."""

    code: str
    message: str

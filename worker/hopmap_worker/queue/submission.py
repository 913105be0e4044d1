"""What a client says of a job, beside its options and its data."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, FailFast, Field, ValidationError

from hopmap.errors import InvalidInput
from hopmap.options import CommaSeparated
from hopmap_worker.store.records import JOB_ID, Kind

JobId = Annotated[str, Field(pattern=f"^{JOB_ID.pattern}$")]
MAX_NAME_LENGTH = 200
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]


class Submission(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    name: Name | None = None
    """To find the job by. The default is the name of the file."""
    tags: Annotated[list[Name], FailFast(), Field(max_length=20), CommaSeparated] = Field(
        default=[]
    )
    """To find the job by."""
    source: Annotated[str, Field(max_length=1024)] | None = None
    """In place of data: `s3://bucket/key`, a file or a folder of parts, under `HOPMAP_SOURCES`."""
    keep_input: bool = False
    """Keep the input until the job is deleted, for `input_from` and for placing points."""
    input_from: JobId | None = None
    """In place of data: the job whose kept input to run with these options."""
    onto: JobId | None = None
    """The finished job on whose maps and scales to place these rows."""
    align_to: JobId | None = None
    """The finished job whose map, cluster numbers and density scale to keep, matched by id."""

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        try:
            submission = cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            is_id = fault["type"] == "string_pattern_mismatch"
            remedy = "give the id of a job" if is_id else fault["msg"]
            raise InvalidInput(
                f"{fault['loc'][0]}={fault['input']!r:.60} is not valid: {remedy}"
            ) from None
        if submission.onto and submission.align_to:
            raise InvalidInput("onto places rows and align_to analyses anew; give one of the two")
        if submission.source and submission.input_from:
            raise InvalidInput("source and input_from each name the input; give one of the two")
        return submission

    @property
    def job_kind(self) -> Kind:
        return Kind.PLACEMENT if self.onto else Kind.ALIGNMENT if self.align_to else Kind.ANALYSIS

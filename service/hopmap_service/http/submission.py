"""From the body of a POST to a job. JSON input is checked at once, a file by the worker."""

import re
import threading
from collections import defaultdict
from contextlib import nullcontext
from functools import partial
from itertools import chain
from pathlib import PureWindowsPath
from typing import Any, get_args

import numpy as np
from flask import request
from pydantic_core import from_json, to_json
from werkzeug.sansio.multipart import File

from hopmap.errors import InvalidInput, LimitExceeded
from hopmap.options import Kind, Options
from hopmap_service.http.access import caller_team
from hopmap_service.http.checking import shared_checker
from hopmap_service.http.forms import CHUNK_BYTES, UPLOAD_HINT, field_text, form_parts
from hopmap_service.http.parts import parts
from hopmap_worker.problems import Refusal
from hopmap_worker.queue.submission import Submission
from hopmap_worker.store.inputs import FILE, VALUES, Inputs
from hopmap_worker.store.parents import DATA_OPTIONS

FILE_FIELDS = ("file", "ids", "labels")
LIST_OPTIONS = ("compute", "sweep", "label_columns", "tags")
JSON_DATA: dict[str, Any] = dict.fromkeys(get_args(Kind), list | dict)
JSON_DATA |= {"ids": list, "labels": dict}
LARGE_JSON_BYTES = 2**20

# Parsed JSON is many times the size of its text, and parsing holds the interpreter lock anyway.
_ONE_AT_A_TIME = threading.Lock()
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))

Staged = tuple[Options, Submission, str | None]
"""The last is the name of the uploaded file."""


def submit(key: str | None) -> str:
    """Make a job of the current request, and return its id."""
    intake = parts().intake
    is_form = request.mimetype == "multipart/form-data"
    body = (
        _Body("max_upload_bytes", "send less") if is_form else _Body("max_json_bytes", UPLOAD_HINT)
    )
    # A repeat under a known key adds nothing to the queue, so it is judged once it has been read.
    if key is None:
        intake.check_queue(caller_team())
    intake.check_disk(request.content_length or 0)
    with parts().store.inputs.new() as inputs:
        options, submission, name = (_stage_form if is_form else _stage_json)(body, inputs)
        return intake.admit(
            inputs, options, submission, file_name=name, team=caller_team(), key=key
        )


class _Body:
    """The request's stream, which refuses to be too long or cut off."""

    def __init__(self, limit_name: str, remedy: str) -> None:
        self._limit_name, self._remedy = limit_name, remedy
        self._received = 0
        self._check(request.content_length or 0)

    def read(self, size: int) -> bytes:
        cut_off = Refusal("incomplete_upload", "the body ended early or stalled; send it again")
        try:
            chunk = request.stream.read(size)
        except OSError:
            raise cut_off from None
        if not chunk and self._received < (request.content_length or 0):
            raise cut_off
        self._received += len(chunk)
        self._check(self._received)
        return chunk

    def _check(self, size: int) -> None:
        if size > (limit := getattr(parts().settings, self._limit_name)):
            raise Refusal(
                "too_large",
                f"the body has at least {size:,} bytes, past the limit of {limit:,}; "
                f"{self._remedy}, or raise HOPMAP_{self._limit_name.upper()}",
            )


def _stage_form(body: _Body, inputs: Inputs) -> Staged:
    used = 0
    fields, names = [], []
    for part, pieces in form_parts(body.read, request.mimetype_params.get("boundary", "").encode()):
        if not isinstance(part, File):
            fields.append((part.name, text := field_text(pieces, used)))
            used += len(text)
            continue
        first = next(pieces, b"")
        # A browser sends a part with no name and no content for a file that was not chosen.
        if not part.filename and not first:
            continue
        if part.name == FILE:
            names.append(PureWindowsPath(part.filename).name)
        elif part.name not in FILE_FIELDS or part.name in inputs:
            raise InvalidInput(
                f"the file sent as {part.name!r:.60} has no place; "
                "send the data as file, and at most one each as ids and labels"
            )
        with inputs.open_upload(names[-1]) if part.name == FILE else inputs.open(part.name) as file:
            file.writelines(chain([first], pieces))
    options, submission = _parse_fields(_form_values(fields))
    if not (names or submission.source or submission.input_from):
        raise InvalidInput(f"the form has no file; {UPLOAD_HINT}")
    _check_one_input(submission, has_data=bool(names), has_any=bool(inputs.files))
    return options, submission, names[0] if names else None


def _parse_fields(values: dict[str, Any]) -> tuple[Options, Submission]:
    own = {name: values.pop(name, None) for name in Submission.model_fields}
    given = {name: value for name, value in own.items() if value is not None}
    return Options.parse(values), Submission.checked(given)


def _check_one_input(submission: Submission, *, has_data: bool, has_any: bool) -> None:
    if submission.source and has_data:
        raise InvalidInput("source names the input, and data was sent too; give one of the two")
    if submission.input_from and has_any:
        raise InvalidInput(
            "input_from brings its own data, ids and labels; send none, or leave input_from out"
        )


def _form_values(fields: list[tuple[str, str]]) -> dict[str, Any]:
    given = defaultdict(list)
    for name, value in fields:
        # Lists are often written as in JSON.
        if name in LIST_OPTIONS and value.startswith("[") and value.endswith("]"):
            value = value[1:-1].replace('"', "")
        if value:
            given[name].append(value)
    for name, values in given.items():
        if name in FILE_FIELDS:
            raise InvalidInput(
                f"{name}={values[0]!r:.60} is text, not a file; with curl, write -F {name}=@PATH"
            )
        if name not in LIST_OPTIONS and len(values) > 1:
            raise InvalidInput(f"{name!r:.60} was sent {len(values)} times; send it once")
    # A blank field means the default, also where a kept input would bring another value.
    blank = DATA_OPTIONS & {name for name, _ in fields} & Options.model_fields.keys()
    defaults = {name: Options.model_fields[name].default for name in blank}
    return defaults | {name: ",".join(values) for name, values in given.items()}


def _stage_json(body: _Body, inputs: Inputs) -> Staged:
    text = b"".join(iter(partial(body.read, CHUNK_BYTES), b""))
    with _ONE_AT_A_TIME if len(text) > LARGE_JSON_BYTES else nullcontext():
        return _stage_values(_parse_json(text), inputs)


def _stage_values(values: dict[str, Any], inputs: Inputs) -> Staged:
    data = {name: value for name in JSON_DATA if (value := values.pop(name, None)) is not None}
    options, submission = _parse_fields(values)
    for name, value in data.items():
        # The library would take a string for the path of a file on the server.
        if not isinstance(value, JSON_DATA[name]):
            shape = "an object of columns" if name == "labels" else "an array"
            raise InvalidInput(f"{name}={value!r:.60} is not valid: give {shape}, or {UPLOAD_HINT}")
    _check_one_input(submission, has_data=bool(data.keys() - FILE_FIELDS), has_any=bool(data))
    text = to_json(data)
    if not (submission.source or submission.input_from or submission.onto):
        data.clear()
        shared_checker().check(text, options, parts().settings)
    if text != b"{}":
        with inputs.open(VALUES) as file:
            file.write(text)
    return options, submission, None


def _parse_json(text: bytes) -> dict[str, Any]:
    # Whatever the content type says, since `curl -d` calls everything a form.
    try:
        values = from_json(text.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        if "recursion limit" in str(error):
            raise _too_deep() from None
        meant_as_json = request.is_json or not text or text.lstrip().startswith(b"{")
        raise Refusal(
            "invalid_input" if meant_as_json else "unsupported_media_type",
            f"the body is not JSON ({error}); send a JSON object, or {UPLOAD_HINT}",
        ) from None
    brackets = np.frombuffer(_JSON_STRING.sub(b"", text).translate(None, _NOT_BRACKETS), np.uint8)
    steps = np.where(np.isin(brackets, list(b"[{")), np.int8(1), np.int8(-1))
    if steps.cumsum(dtype=np.int16).max(initial=0) > parts().settings.max_json_depth:
        raise _too_deep()
    if not isinstance(values, dict):
        raise InvalidInput('the body must be a JSON object, such as {"points": [[0, 1], ...]}')
    return values


def _too_deep() -> LimitExceeded:
    return LimitExceeded(
        f"the JSON is nested past the limit of {parts().settings.max_json_depth} levels; "
        "flatten it or raise HOPMAP_MAX_JSON_DEPTH"
    )

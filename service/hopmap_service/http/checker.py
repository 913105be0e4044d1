"""The process behind `checking`. It answers each body with a problem, or with nothing."""

import logging
from contextlib import suppress

from pydantic_core import from_json

from hopmap.graph.inspection import inspect
from hopmap.options import Options
from hopmap.reading import read
from hopmap.runtime.limits import Limits
from hopmap_worker.logs import configure_logging
from hopmap_worker.problems import INTERNAL_ERROR, explain
from hopmap_worker.processes import become_helper

log = logging.getLogger("hopmap_service.http.checker")


def verdict(terms: bytes, data: bytes) -> bytes:
    given = from_json(terms)
    options, limits = Options.parse(given["options"]), Limits(**given["limits"])
    try:
        inspect(read(**from_json(data), options=options, limits=limits), options, limits)
    except MemoryError:
        pass
    except Exception as error:
        if (problem := explain(error)) is INTERNAL_ERROR:
            log.exception("checking a body raised an error")
        return problem.model_dump_json().encode()
    return b""


if __name__ == "__main__":
    connection = become_helper()
    configure_logging()
    with suppress(EOFError, BrokenPipeError):
        # The first check imports what loads lazily.
        connection.send_bytes(verdict(b'{"options":{},"limits":{}}', b'{"edges":[[0,1]]}'))
        while True:
            connection.send_bytes(verdict(connection.recv_bytes(), connection.recv_bytes()))

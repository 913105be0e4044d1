"""How a stage tells its caller how far it has come."""

from collections.abc import Callable
from itertools import accumulate, pairwise

Progress = Callable[[float], None]
"""Receives the finished share of one piece of work, from 0 to 1."""


def unreported(fraction: float) -> None:
    """The `Progress` of a caller who does not care."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of a step that makes up the part of the work from `start` to `end`."""
    return lambda fraction: progress(start + (end - start) * min(fraction, 1.0))


class Tracker:
    """Turns the progress of each stage into that of a whole job, which never falls."""

    def __init__(
        self, shares: dict[str, float], listener: Callable[[str, float], None] | None
    ) -> None:
        total = sum(shares.values())
        bounds = pairwise(accumulate((share / total for share in shares.values()), initial=0.0))
        self._spans = dict(zip(shares, bounds, strict=True))
        self._listener = listener
        self._stage, self._reached = "", 0.0

    def begin(self, stage: str) -> Progress:
        self._stage = stage
        progress = portion(self._report, *self._spans[stage])
        progress(0.0)
        return progress

    def finish(self) -> None:
        self._report(1.0)

    def _report(self, fraction: float) -> None:
        self._reached = min(max(self._reached, float(fraction)), 1.0)
        if self._listener:
            self._listener(self._stage, self._reached)

"""Which slots are alive: each keeps touching an empty file, which works on a full disk too."""

import time
from contextlib import suppress
from pathlib import Path

from hopmap_worker.store.jobs import Store

BEAT_SECONDS = 1
SILENT_SECONDS = 5
FORGOTTEN_SECONDS = 3600


def beat_forever(path: Path) -> None:
    while True:
        with suppress(OSError):
            path.touch()
        time.sleep(BEAT_SECONDS)


def live_slots(store: Store) -> int:
    return sum(silence < SILENT_SECONDS for silence in _silences(store).values())


def forget_absent(store: Store) -> None:
    for path, silence in _silences(store).items():
        if silence > FORGOTTEN_SECONDS:
            path.unlink(missing_ok=True)


def _silences(store: Store) -> dict[Path, float]:
    silences = {}
    for path in store.slots.glob("*.slot"):
        with suppress(FileNotFoundError):
            silences[path] = time.time() - path.stat().st_mtime
    return silences

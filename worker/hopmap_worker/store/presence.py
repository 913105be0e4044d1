"""Which slots are alive: each keeps writing an empty object, which works on a full disk too."""

import time
from contextlib import suppress

from hopmap_worker.store.objects import Objects

BEAT_SECONDS = 1
SILENT_SECONDS = 5
FORGOTTEN_SECONDS = 3600


class Presence:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects

    def beat_forever(self, slot: str) -> None:
        while True:
            with suppress(OSError):
                self._objects.replace(f"slots/{slot}.slot", b"", durable=False)
            time.sleep(BEAT_SECONDS)

    def leave(self, slot: str) -> None:
        with suppress(OSError):
            self._objects.delete(f"slots/{slot}.slot")

    def live_slots(self, prefix: str = "") -> int:
        """Of those whose names begin with `prefix`."""
        return sum(silence < SILENT_SECONDS for silence in self._silences(prefix).values())

    def forget_absent(self) -> None:
        for key, silence in self._silences().items():
            if silence > FORGOTTEN_SECONDS:
                self._objects.delete(key)

    def _silences(self, prefix: str = "") -> dict[str, float]:
        keys = [f"slots/{name}" for name in self._objects.names("slots") if name.startswith(prefix)]
        times = zip(keys, self._objects.each(self._objects.modified, keys), strict=True)
        return {key: time.time() - heard for key, heard in times if heard}

"""The embedded broker: a kombu transport with a folder for each queue and a file for each message.

kombu's own filesystem transport lets a reader see a half-written message, moves messages through
the system's temporary folder, and orders them by a clock that restarts with the machine.
"""

import secrets
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads

from hopmap_worker.store.folder import Folder


class Channel(virtual.Channel):
    @cached_property
    def _folder(self) -> Folder:
        return Folder(Path(self.connection.client.transport_options["folder"]))

    def _messages(self, queue: str) -> list[str]:
        return [name for name in self._folder.names(f"broker/{queue}") if name.endswith(".json")]

    def _put(self, queue: str, message: dict[str, Any], **_: Any) -> None:
        name = f"{time.time_ns()}-{secrets.token_hex(4)}.json"
        self._folder.replace(f"broker/{queue}/{name}", dumps(message).encode(), durable=False)

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        for name in sorted(self._messages(queue)):
            path = self._folder.root / "broker" / queue / name
            # The reader whose unlink works has the message. A power cut may have left it empty.
            with suppress(FileNotFoundError, ValueError):
                content = path.read_bytes()
                path.unlink()
                return loads(content)
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._messages(queue))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "folder"
    polling_interval = 0.005

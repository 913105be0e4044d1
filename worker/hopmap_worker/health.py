"""A container's health check: exits with 0 if a slot on this host is alive."""

import socket
import sys

from hopmap_worker.settings import Settings
from hopmap_worker.store.jobs import open_store

if __name__ == "__main__":
    sys.exit(not open_store(Settings()).presence.live_slots(f"{socket.gethostname()}-"))

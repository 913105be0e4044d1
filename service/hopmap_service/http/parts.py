"""The parts of the running service, which every view shares."""

from dataclasses import dataclass

from flask import current_app

from hopmap_service.http.waiting import WaitingRoom
from hopmap_worker.queue.broker import Broker
from hopmap_worker.queue.intake import Intake
from hopmap_worker.settings import Settings
from hopmap_worker.store.jobs import Store


@dataclass(frozen=True)
class Parts:
    settings: Settings
    store: Store
    broker: Broker
    intake: Intake
    waiting_room: WaitingRoom


def parts() -> Parts:
    return current_app.extensions["hopmap"]

import pytest

from hopmap_worker.queue.fairness import Turns
from hopmap_worker.store.records import Outcome, Status

pytestmark = pytest.mark.parametrize("data_dir", ["folder"], indirect=True)


def test_teams_take_turns_and_every_ticket_runs_a_job(store, broker, admit):
    red, blue = [admit(team="red") for _ in range(4)], [admit(team="blue") for _ in range(2)]
    turns, order = Turns(store, broker), []
    for ticket in red + blue:
        order.append(turns.choose(ticket))
        store.finish(order[-1], Outcome(status=Status.CANCELLED))
    assert order == [red[0], blue[0], red[1], blue[1], red[2], red[3]]


def test_a_new_slot_serves_the_team_that_runs_the_fewest(store, broker, admit):
    running, waiting, other = admit(team="red"), admit(team="red"), admit(team="blue")
    store.claim(running, "elsewhere", 10)
    assert Turns(store, broker).choose(waiting) == other


def test_a_small_jobs_ticket_is_never_spent_on_a_large_one(store, broker, admit):
    admit(bytes(2**21), team="red")
    small = admit(team="blue")
    assert Turns(store, broker).choose(small) == small

"""Each team has its own jobs, keys and share of the queue."""

import re

import pytest

from hopmap.errors import HopmapError
from hopmap_worker.settings import Settings

TEAMS = {"api_tokens": "red:r:1, red:r2,blue:b1", "api_token": "all"}
RED, ROTATED, BLUE, ALL = ({"Authorization": f"Bearer {t}"} for t in ("r:1", "r2", "b1", "all"))
NO_JOB = "0" * 38


def listed(client, headers, query=""):
    return [job["id"] for job in client.get(f"/v1/jobs?{query}", headers=headers).json["jobs"]]


@pytest.mark.parametrize("owner", [RED, ALL])
def test_no_call_tells_another_teams_job_from_no_job(api, body, owner):
    client = api(**TEAMS)
    job = client.post("/v1/jobs", json=body | {"keep_input": True}, headers=owner).json
    rules = [rule for rule in client.application.url_map.iter_rules() if "id" in rule.arguments]

    def answers(job_id):
        calls = [
            (method, re.sub("<.*>", "0", rule.rule.replace("<id>", job_id)), None)
            for rule in rules
            for method in sorted(rule.methods)
            if rule.rule.startswith("/v1/")
        ]
        calls += [("POST", "/v1/jobs", body | {name: job_id}) for name in ("onto", "align_to")]
        calls += [("POST", "/v1/jobs", {"input_from": job_id})]
        replies = [client.open(path, method=m, json=sent, headers=BLUE) for m, path, sent in calls]
        return [(reply.status_code, reply.text.replace(job_id, "ID")) for reply in replies]

    theirs = answers(job["id"])
    assert theirs == answers(NO_JOB)
    assert len(theirs) > 40 and {status for status, _ in theirs} == {404}
    assert {rule.rule for rule in rules if not rule.rule.startswith("/v1/")} == {"/view/<id>"}
    assert client.get(job["links"]["self"], headers=owner).json == job


def test_a_team_lists_its_own_jobs_and_the_overall_token_all(api, data_dir, body):
    client, body = api(data_dir=data_dir, **TEAMS), body | {"name": "nightly", "tags": ["shop"]}
    red, blue = (client.post("/v1/jobs", json=body, headers=team).json for team in (RED, BLUE))
    assert (red["team"], blue["team"]) == ("red", "blue")
    for query in ("", "status=queued", "name=nightly", "tag=shop", "search=night"):
        assert listed(client, RED, query) == listed(client, ROTATED, query) == [red["id"]]
        assert listed(client, ALL, query) == [blue["id"], red["id"]]
    client.post("/sign-in", data={"token": "b1"})
    assert listed(client, {}) == [blue["id"]]
    assert client.get(red["links"]["self"]).status_code == 404


def test_one_key_is_a_job_for_each_team(api, body):
    client = api(**TEAMS)
    ids = [
        client.post("/v1/jobs", json=body, headers=team | {"Idempotency-Key": "k"}).json["id"]
        for team in (RED, ROTATED, BLUE, ALL)
    ]
    assert ids[0] == ids[1] and len(set(ids)) == 3


def test_a_team_cannot_fill_the_queue(api, data_dir, body):
    client = api(data_dir=data_dir, max_queue_length=4, **TEAMS)
    replies = [client.post("/v1/jobs", json=body, headers=team) for team in [RED] * 3 + [BLUE] * 2]
    assert [reply.status_code for reply in replies] == [202, 202, 429, 202, 202]
    assert "share of the queue is 2" in replies[2].json["detail"]


def test_team_tokens_alone_close_the_server(api):
    assert api(api_tokens="red:r1").get("/v1/jobs").status_code == 401


@pytest.mark.parametrize("text", ["secret", "red:", ":secret", "a:secret,b:secret", "a:all", " "])
def test_bad_team_tokens_are_refused_without_being_shown(monkeypatch, text):
    monkeypatch.setenv("HOPMAP_API_TOKEN", "all")
    monkeypatch.setenv("HOPMAP_API_TOKENS", text)
    with pytest.raises(HopmapError, match="HOPMAP_API_TOKENS is not valid") as refusal:
        Settings.from_environment()
    assert "secret" not in str(refusal.value)

import pytest

TOKEN = "correct horse"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
PAGE = {"Accept": "text/html"}
FROM_OTHER_SITES = [
    {"Origin": "https://example.org"},
    {"Origin": "http://localhost:9999"},
    {"Origin": "null"},
    {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"},
    {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "cors"},
]


def statuses(client, body, headers):
    """Of submitting, reading and deleting."""
    path = client.post("/v1/jobs", json=body, headers=BEARER).location
    return [
        client.post("/v1/jobs", json=body, headers=headers).status_code,
        client.get(path, headers=headers).status_code,
        client.delete(path, headers=headers).status_code,
    ]


@pytest.mark.parametrize(
    "headers", [*FROM_OTHER_SITES, {"Host": "example.org"}, {"Host": "localhost.example.org:8000"}]
)
def test_without_a_token_other_sites_get_nothing(api, body, headers):
    assert statuses(api(), body, headers) == [403, 403, 403]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000"},
        {"Host": "[::1]:8000"},
        {"Sec-Fetch-Site": "same-origin"},
    ],
)
def test_without_a_token_this_machine_gets_everything(api, body, headers):
    assert statuses(api(), body, headers) == [202, 200, 204]


def test_another_site_may_link_here_but_not_post_a_form(api, body):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    assert statuses(api(), body, headers) == [403, 200, 403]


def test_with_a_token_only_the_probes_and_signing_in_are_open(api):
    client = api(api_token=TOKEN)
    answered = {
        rule.rule
        for rule in client.application.url_map.iter_rules()
        for method in rule.methods
        if client.open(rule.rule, method=method).status_code != 401
    }
    assert answered == {"/healthz", "/readyz", "/sign-in", "/sign-out"}


@pytest.mark.parametrize("value", ["Bearer wrong", "Bearer", f"Basic {TOKEN}", "Bearer é", TOKEN])
def test_a_wrong_token_is_refused(api, body, value):
    assert statuses(api(api_token=TOKEN), body, {"Authorization": value}) == [401, 401, 401]


def test_the_token_works_under_any_host_name(api, body):
    assert statuses(api(api_token=TOKEN), body, BEARER | {"Host": "example.org"}) == [202, 200, 204]


def test_a_page_signs_in_and_returns_to_where_it_was(api, body):
    client = api(api_token=TOKEN)
    page = client.get("/docs?a=<b>", headers=PAGE)
    assert (page.status_code, "<b>" in page.text) == (401, False)
    assert client.post("/sign-in", data={"token": "wrong"}).status_code == 401
    assert client.get_cookie("hopmap") is None
    assert client.post("/sign-in", data={"token": TOKEN, "next": "/docs"}).location == "/docs"
    cookie = client.get_cookie("hopmap")
    assert cookie.http_only and TOKEN not in cookie.value
    assert statuses(client, body, {}) == [202, 200, 204]
    for headers in FROM_OTHER_SITES:
        assert statuses(client, body, headers) == [403, 403, 403]
    after_a_change = api(api_token="another")
    after_a_change.set_cookie("hopmap", cookie.value)
    assert after_a_change.get("/v1/jobs").status_code == 401


@pytest.mark.parametrize("away", ["//example.org", "/\\example.org", "/\t/example.org", "http://a"])
def test_signing_in_never_leads_to_another_site(api, away):
    response = api(api_token=TOKEN).post("/sign-in", data={"token": TOKEN, "next": away})
    assert response.location == "/"


def test_a_fault_of_ours_reveals_nothing(api, body, tmp_path):
    client = api()
    job = client.post("/v1/jobs", json=body).json
    (tmp_path / "data" / "jobs" / job["id"] / "outcome.json").mkdir()
    response = client.get(job["links"]["self"])
    assert (response.status_code, response.json["code"]) == (500, "internal_error")
    assert str(tmp_path) not in response.text and "Traceback" not in response.text


def test_signing_out_ends_the_cookie(api):
    client = api(api_token=TOKEN)
    client.post("/sign-in", data={"token": TOKEN})
    assert not client.get_cookie("hopmap").secure
    client.post("/sign-out")
    assert client.get("/v1/jobs").status_code == 401


@pytest.mark.parametrize(
    ("setting", "header", "passed_on"), [("/a/b", "", "/a/b"), ("/a/b/", "", ""), ("", "/a/b", "")]
)
def test_behind_a_tls_proxy_under_a_prefix(api, body, setting, header, passed_on):
    client = api(api_token=TOKEN, url_prefix=setting)
    proxy = {"X-Forwarded-Proto": "https", "X-Forwarded-Prefix": header}
    proxy |= {"X-Forwarded-Host": "example.org", "Origin": "https://example.org"}
    assert 'value="/a/b/docs"' in client.get(f"{passed_on}/docs", headers=proxy | PAGE).text
    signed_in = client.post(f"{passed_on}/sign-in", data={"token": TOKEN}, headers=proxy)
    assert signed_in.location == "/a/b/"
    assert client.get_cookie("hopmap", path="/a/b").secure
    response = client.post(f"{passed_on}/v1/jobs", json=body, headers=proxy | BEARER)
    examples = client.get(f"{passed_on}/v1/examples", headers=proxy | BEARER).json["examples"]
    links = [response.location, *response.json["links"].values(), examples[0]["url"]]
    assert all(link.startswith("/a/b/v") for link in links)
    assert "- url: /a/b\n" in client.get(f"{passed_on}/openapi.yaml", headers=proxy | BEARER).text


@pytest.mark.parametrize("prefix", ["//example.org", "http://example.org", "/a/../b", "/a b"])
def test_a_forwarded_prefix_cannot_lead_elsewhere(api, body, prefix):
    response = api().post("/v1/jobs", json=body, headers={"X-Forwarded-Prefix": prefix})
    assert response.location.startswith("/v1/")


def test_a_forwarded_host_does_not_stand_for_this_machine(api):
    headers = {"Host": "example.org", "X-Forwarded-Host": "localhost"}
    assert api().get("/v1/jobs", headers=headers).status_code == 403

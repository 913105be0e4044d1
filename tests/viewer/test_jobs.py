"""Following, finding, repeating and removing jobs, behind a token and under a prefix."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.server import Server, wait_for
from tests.viewer.screen import as_csv, drop

TOKEN = "open sesame"
FORMAT_1 = Path(__file__).parents[1] / "service" / "format-1"


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    """A server under a prefix, with the jobs of release 0.1.0 and no worker to run new ones."""
    folder = tmp_path_factory.mktemp("idle")
    shutil.copytree(FORMAT_1, folder / "data")
    with Server(folder, "--workers", "0", HOPMAP_API_TOKEN=TOKEN, HOPMAP_URL_PREFIX="/p") as server:
        yield server


def sign_in(page, token=TOKEN):
    page.get_by_label("access token").fill(token)
    with page.expect_navigation():
        page.keyboard.press("Enter")


@pytest.fixture
def home(new_page, idle):
    page = new_page(idle, statuses=["ERR_", 503])
    page.goto("/p/sign-in")
    sign_in(page)
    return page


def named(server, name):
    return server.http.get("/v1/jobs", params={"name": name}).json()["jobs"]


def test_signing_in_keeps_a_shared_view_of_a_job_of_format_1(new_page, idle):
    job = idle.http.get("/v1/jobs?status=succeeded").json()["jobs"][-1]
    page = new_page(idle, statuses=[401])
    page.goto(f"/p/view/{job['id']}#color=half&locked=2")
    sign_in(page, "open barley")
    expect(page.get_by_role("alert")).to_contain_text("That is not the token")
    sign_in(page)
    expect(page.locator("#vertex-id")).to_have_text("c")
    expect(page.locator("#legend button")).to_have_text(["high", "low"])
    expect(page.locator("#densest .mention").first).to_be_attached()

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("access token")).to_be_visible()
    assert page.request.get("/p/v1/jobs").status == 401


def test_a_lost_reply_makes_no_duplicate_and_an_outage_abandons_no_job(home, idle, points):
    def lose_reply(route):
        home.request.post(
            route.request.url,
            headers={"Idempotency-Key": route.request.headers["idempotency-key"]},
            multipart={"file": upload, "compute": "all", "keep_input": "true"},
        )
        route.abort()

    upload = {"name": "once.csv", "mimeType": "text/csv", "buffer": as_csv(points).encode()}
    home.set_input_files("#file", upload)
    expect(home.locator("#curl")).to_contain_text(re.compile(r"Bearer \$HOPMAP_API_TOKEN.*/p/v1/"))
    home.route("**/v1/jobs", lose_reply, times=1)
    home.get_by_role("button", name="Make the map").click()
    expect(home.locator("#error")).to_contain_text("does not answer")
    assert len(named(idle, "once.csv")) == 1
    home.get_by_role("button", name="Make the map").click()
    expect(home.get_by_role("status")).to_have_text("Waiting for a worker")

    for fail in (lambda route: route.abort(), lambda route: route.fulfill(status=503)):
        home.route("**/*wait=*", fail)
        expect(home.get_by_role("status")).to_contain_text("Still trying")
        home.unroute("**/*wait=*")
        expect(home.get_by_role("status")).to_have_text("Waiting for a worker")
    home.get_by_role("button", name="Cancel").click()
    expect(home.locator("#error")).to_have_text("The job was cancelled.")
    assert [job["status"] for job in named(idle, "once.csv")] == ["cancelled"]


def test_an_upload_shows_its_progress_and_can_be_cancelled(home, idle):
    network = home.context.new_cdp_session(home)
    network.send("Network.enable")
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 100_000}
    network.send("Network.emulateNetworkConditions", slow)
    drop(home, {"large.csv": "1.5,2.5\n" * 400_000})
    home.get_by_role("button", name="Make the map").click()
    expect(home.locator(".progress")).to_have_text(re.compile(r"large.csvUploading[1-9]\d?%Cancel"))
    home.get_by_role("button", name="Cancel").click()
    expect(home.locator("#error")).to_have_text("The upload was cancelled.")
    assert named(idle, "large.csv") == []


def test_all_jobs_can_be_found_paged_and_removed(home, idle, points):
    for number in range(12):
        idle.submit(points=points[:20], name=f"Night {number:02}", tags=["odd"] * (number % 2))
    names = home.locator("#jobs b")
    home.get_by_label("Find a job").fill("night")
    expect(names).to_contain_text([f"Night {number:02}" for number in range(11, 1, -1)])
    home.get_by_role("button", name="Older").click()
    expect(names).to_have_text(["Night 01 #odd", "Night 00"])

    home.once("dialog", lambda dialog: dialog.dismiss())
    home.get_by_role("button", name="Remove").first.click()
    home.once("dialog", lambda dialog: dialog.accept())
    home.get_by_role("button", name="Remove").last.click()
    expect(names).to_have_text(["Night 01 #odd"])
    assert named(idle, "Night 00") == []

    home.get_by_label("Find a job").fill("#odd")
    expect(names).to_have_count(6)
    home.get_by_role("button", name="Run again").first.click()
    expect(home.locator("#origin")).to_contain_text("Night 11 was not kept")
    expect(home.get_by_role("button", name="Make the map")).to_be_disabled()


def test_a_file_chosen_while_a_job_runs_stays_and_the_job_can_be_run_again(page, server, points):
    polls = []
    page.goto("/")
    page.route("**/*wait=*", lambda route: polls.append(route), times=1)
    drop(page, {"first.csv": as_csv(points)})
    page.get_by_label("Neighbours, k").fill("9")
    page.get_by_role("button", name="Make the map").click()
    expect(page.locator("#jobs b").first).to_have_text("first.csv")
    drop(page, {"second.csv": as_csv(points)})
    expect(page.locator(".progress b")).to_have_text("first.csv")
    wait_for(lambda: page.title() and polls)[0].continue_()
    expect(page.locator("#jobs .status").first).to_have_text("succeeded")
    expect(page.locator(".progress")).to_have_count(0)
    expect(page.locator("#file-name")).to_have_text("second.csv")

    page.get_by_role("button", name="Run again").first.click()
    expect(page.get_by_label("Neighbours, k")).to_have_value("9")
    page.get_by_label("Neighbours, k").fill("12")
    page.get_by_role("button", name="Make the map").click()
    expect(page.locator("#reading")).to_contain_text("with k = 12")
    expect(page.locator("#headline")).to_contain_text("first.csv")

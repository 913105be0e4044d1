"""Choosing an input, setting its options and sending it."""

import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.viewer.screen import as_csv, drop

COMPILING_MS = 600_000
BAD_POINTS = "x,y\n0.5,1.5\n2.5,inf\n3.5,4.5\n"


def press_run(page):
    page.get_by_role("button", name="Make the map").click()


def run_to_picture(page, server):
    """Returns the job."""
    press_run(page)
    page.locator("#map, #error:visible").first.wait_for(timeout=COMPILING_MS)
    assert page.inner_text("#error") == ""
    expect(page.locator("#map")).to_have_attribute("aria-busy", "false")
    return server.job({"id": page.url.rpartition("/")[2]})


@pytest.fixture
def points_file(tmp_path, points):
    path = tmp_path / "it's; a sheet, tilted.csv"
    np.savetxt(path, points, delimiter=",")
    return path


def test_files_dropped_together_all_count_and_none_outlives_its_job(page, server, points):
    names = [f"name{row}" for row in range(len(points))]
    page.goto("/")
    files = {
        "tags.csv": as_csv([("id", "half"), *((name, name < "name5") for name in names)]),
        "who.csv": "\n".join(names),
        "sheet.csv": as_csv(points),
    }
    drop(page, files)
    page.get_by_label("Use of who.csv").select_option("Row ids")
    expect(page.get_by_label("Use of tags.csv")).to_have_value("labels")
    page.get_by_label("Neighbours, k").fill("9")
    page.get_by_label("Label columns").fill("half")
    job = run_to_picture(page, server)
    expect(page.locator("#reading")).to_contain_text("150 vertices and 1,350 directed edges")
    expect(page.locator("#clusters button").first).to_be_visible()
    table = server.http.get(job["links"]["result"]).json()["vertices"]
    assert table["id"] == names and len(set(table["half"])) == 2

    page.go_back()
    expect(page.locator("#jobs a").first).to_contain_text("sheet.csv150 vertices from points")
    drop(page, {"sheet.csv": files["sheet.csv"]})
    fields = re.findall(r"-F (\w+)", page.inner_text("#curl"))
    assert fields == ["file", "compute", "keep_input"]


@pytest.mark.skipif(shutil.which("curl") is None, reason="curl is not installed")
def test_the_curl_call_submits_the_same_job(page, server, points_file):
    page.goto("/")
    page.set_input_files("#file", points_file)
    page.get_by_label("Neighbours, k").fill("7")
    page.get_by_text("More options").click()
    page.locator("[name=embedding_method]").select_option("MDS")
    command = f"{page.inner_text('#curl')} --noproxy '*'"
    answer = subprocess.run(command, shell=True, cwd=points_file.parent, capture_output=True)
    job = server.finished(json.loads(answer.stdout))
    assert (job["name"], job["status"]) == (points_file.name, "succeeded")
    assert (job["options"]["k"], job["options"]["embedding_method"]) == (7, "mds")


def test_the_digit_example_brings_its_images_and_its_sweep_but_not_to_the_next_file(page, server):
    page.goto("/")
    page.get_by_role("button", name="Handwritten digits").click()
    expect(page.locator("#curl")).to_contain_text("-F sweep=15,20,30,35,50,100")
    expect(page.locator("#folded")).to_contain_text("Eigenmaps at k · Points are images of")
    run_to_picture(page, server)
    expect(page.locator("#densest canvas").first).to_be_visible()
    page.get_by_label("Eigenmap").check()
    expect(page.locator("#k label")).to_contain_text(["15", "20", "30", "35", "50", "100"])

    page.go_back()
    expect(page.locator("#jobs b").first).to_have_text("digits.csv.gz")
    drop(page, {"mine.csv": BAD_POINTS})
    expect(page.locator("#curl")).not_to_contain_text(re.compile("sweep|label_columns"))


def test_a_failed_job_says_why_and_its_file_can_be_mended(new_page, server, points_file, points):
    page = new_page(server)
    points_file.write_text(BAD_POINTS)
    page.goto("/")
    page.set_input_files("#file", points_file)
    page.get_by_label("Neighbours, k").fill("9")
    page.get_by_text("More options").click()
    press_run(page)
    reason = re.compile(r"The job failed: .*line 3")
    expect(page.get_by_role("alert")).to_have_text(reason)
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    failed = page.get_by_role("link", name=re.compile("failed it's", re.I)).get_attribute("href")

    np.savetxt(points_file, points, delimiter=",")
    os.utime(points_file, (0, points_file.stat().st_mtime + 10))
    press_run(page)
    expect(page.get_by_role("alert")).to_contain_text("has changed or moved since it was chosen")
    page.set_input_files("#file", points_file)
    assert run_to_picture(page, server)["options"]["k"] == 9

    page.goto(failed)
    expect(page.get_by_role("heading", name="There is no map to show")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_text(reason)


def test_an_error_leads_to_its_field(new_page, server, points, tmp_path):
    page = new_page(server, statuses=[404, 422])
    np.savez(tmp_path / "two.npz", key=points, other=points)
    page.goto("/")
    page.set_input_files("#file", tmp_path / "two.npz")
    page.get_by_label("Neighbours, k").fill("many")
    page.keyboard.press("Enter")
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("Neighbours, k = 'many' is not valid")
    alert.get_by_role("button").click()
    page.locator(":focus").fill("")

    press_run(page)
    expect(alert).to_contain_text("'key', 'other'")
    alert.get_by_role("button", name="Array to read").click()
    expect(page.locator("[name=key]")).to_be_focused()

    drop(page, {"square.csv": "0,1.5,2.5\n3.5,0,1.5\n2.25,4.5,0\n"})
    press_run(page)
    alert.get_by_role("button", name="The file holds: Points").click()
    expect(page.locator("#curl")).to_contain_text("kind=points")

    page.goto("/view/unknown")
    expect(alert).to_have_text("There is no such job. It may have been removed.")
    expect(page.get_by_role("link", name="All jobs")).to_be_visible()

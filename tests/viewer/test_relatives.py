"""Rows placed on an earlier job's map, and a map aligned to an earlier one."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.samples import gaussian, knn
from tests.viewer.screen import DOTS, Screen, as_csv, drop, selected_ids
from tests.viewer.shop import IDS, POINTS, TITLES


def table_of(server, job):
    return server.http.get(f"/v1/jobs/{job['id']}/result").json()["vertices"]


def test_dropped_rows_appear_over_the_map_and_list_its_vertices(page, server, shop, shop_table):
    new = np.array([[14.2, 0.1, 0.3], [0.3, 9.2, -0.1]])
    screen = Screen(page, shop, shop_table, "color=cluster")
    drop(page, {"new.csv": as_csv([["id", *"xyz"], ["spade", *new[0]], ["kite", *new[1]]])})
    expect(page.locator("#relation")).to_contain_text("2 new rows placed on an earlier map of 360")
    screen.rest()
    placed = table_of(server, {"id": re.search(r"view/(\w+)", page.url)[1]})
    places = screen.places(table=placed)
    screen.until(screen.shows)
    # Each has the full colour of the cluster that it joined, and not that of the first two codes.
    on_white = 0.9 * np.array([[255, 169, 14], [189, 31, 1]]) + 0.1 * 255
    np.testing.assert_allclose(screen.pixels(DOTS, places)[:, :3], on_white, atol=3)

    page.mouse.click(*screen.on_page(places[1]))
    expect(page.locator("#vertex-id")).to_have_text("kite")
    expect(page.locator("#facts")).to_contain_text("2 · toys")
    nearest = np.linalg.norm(POINTS - new[1], axis=1).argmin()
    page.locator("#lists .mention").first.click()
    expect(page.locator("#vertex hgroup > *")).to_have_text([TITLES[nearest], IDS[nearest]])

    page.get_by_label("Unlock").click()
    page.locator("#clusters").get_by_role("button", name="garden").click()
    expect(page.locator("#selected")).to_have_text("121 vertices, 1 new")
    assert selected_ids(page) == ["spade"]


def test_rows_that_cannot_be_placed_lead_to_the_form(page, shop):
    Screen(page, shop, None)
    drop(page, {"flat.csv": "1.5,2.5\n3.5,1.5\n"})
    expect(page.get_by_role("alert")).to_contain_text("2 columns")
    page.get_by_role("link", name="Change its options").click()
    expect(page.locator("#origin")).to_contain_text("Drop it again")
    drop(page, {"flat.csv": "1.5,2.5,0.5\n"})
    expect(page.locator("#curl")).to_contain_text(f"onto={shop['id']}")


# The earlier map shows only for a moment, which a busy machine can poll past.
RECORD_CHECKED = """
const { get, set } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "checked");
Object.defineProperty(HTMLInputElement.prototype, "checked", {
  get,
  set(value) {
    this.wasChecked ||= value;
    set.call(this, value);
  },
});
"""


def test_an_aligned_map_comes_from_the_earlier_one_and_outlives_it(new_page, server):
    points, options = gaussian(170, 2), {"compute": ["embedding"], "embedding_method": "mds"}
    ids = np.array([f"v{row}" for row in range(len(points))])
    first = server.run(points=points[:150], ids=ids[:150], **options)
    # In reverse order, so that only their ids can match the rows.
    later = server.run(points=points[::-1], ids=ids[::-1], align_to=first["id"], **options)
    placed = server.run(neighbors=ids[knn(points[:150], 12)[1][:2]], onto=first["id"])
    page = new_page(server, statuses=[404], reduced_motion="no-preference")
    page.add_init_script(RECORD_CHECKED)
    screen = Screen(page, later, table_of(server, later))
    expect(page.locator("#relation")).to_contain_text("150 shared, 20 added, 0 removed")
    earlier_button = page.get_by_label("Earlier")
    screen.until(lambda: earlier_button.evaluate("input => input.wasChecked"))
    expect(page.get_by_label("Now")).to_be_checked()
    screen.until(screen.shows)

    page.get_by_label("Earlier").check()
    screen.until(lambda: not screen.shows())
    screen.rest()
    earlier = table_of(server, first)
    page.mouse.click(*screen.on_page(screen.places(table=earlier)[7]))
    expect(page.locator("#vertex-id")).to_have_text("v7")

    server.http.delete(first["links"]["self"])
    for job in (later, placed):
        Screen(page, job, None, "locked=0&flipped=true")
        expect(page.locator("#relation")).to_contain_text("a map that has been removed")
        expect(page.locator("#lists .mention").first).to_be_visible()

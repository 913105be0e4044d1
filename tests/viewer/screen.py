"""The map as a reader sees it: where a vertex ought to be, and which pixels are there."""

import csv

import numpy as np
from playwright.sync_api import expect

from benchmarks.server import wait_for
from tests.samples import knn

DOTS, MARKS, SPOTLIGHT = range(3)
BACKGROUND = [14, 17, 24, 255]

READ_PIXELS = """([layer, places]) => {
  const canvas = document.querySelectorAll("#map canvas")[layer];
  const copy = new OffscreenCanvas(canvas.width, canvas.height);
  const context = copy.getContext("2d", { willReadFrequently: true });
  context.drawImage(canvas, 0, 0);
  return places.map(([x, y]) => [...context.getImageData(x, y, 1, 1).data]);
}"""

DROP = """files => {
  const dataTransfer = new DataTransfer();
  Object.entries(files).forEach(([name, text]) => dataTransfer.items.add(new File([text], name)));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def fitted(own, size, layout="embedding", axes=(1, 2), table=None):
    """Each vertex on the whole map: centred, to scale, and with the second axis upward.

    With `table`, where its vertices lie on that same map.
    """
    own, other = (
        np.array([each[f"{layout}_{axis}"] for axis in axes], float).T * [1, -1]
        for each in (own, table or own)
    )
    scale = min((size - 2 * min(48, size[0] / 16)) / np.ptp(own, axis=0))
    return size / 2 + scale * (other - (own.min(0) + own.max(0)) / 2)


class Screen:
    def __init__(self, page, job, table, view=""):
        self.page, self.table = page, table
        page.goto(f"{job['links']['view']}#{view}")
        self.rest()

    def rest(self):
        expect(self.page.locator("#map")).to_have_attribute("aria-busy", "false")

    @property
    def box(self):
        """The map's corner on the page, and its size."""
        box = self.page.locator("#map").bounding_box()
        return np.array([box["x"], box["y"]]), np.array([box["width"], box["height"]])

    def places(self, *layout, **which):
        return fitted(self.table, self.box[1], *layout, **which)

    def on_page(self, place):
        return (self.box[0] + place).tolist()

    def pixels(self, layer, places):
        return np.array(self.page.evaluate(READ_PIXELS, [layer, np.floor(places).tolist()]))

    def shows(self, *layout, **which):
        """Whether every vertex of `layout` has a dot at its place."""
        return (self.pixels(DOTS, self.places(*layout, **which)) != BACKGROUND).any(axis=1).all()

    def colors(self, axes=(1, 2)):
        """The rows whose dots no other dot touches, and their colours."""
        places = self.places(axes=axes)
        rows = np.flatnonzero(knn(places, 1)[0][:, 0] > 7)
        return rows, self.pixels(DOTS, places[rows])[:, :3]

    def color_by(self, title):
        with self.page.expect_response("**/colors.u8*"):
            self.page.get_by_label("Colour by").select_option(title)

    def lasso(self, corners):
        self.page.get_by_label("Lasso").click()
        self.page.mouse.move(*self.on_page(corners[0]))
        self.page.mouse.down()
        for corner in corners[1:]:
            self.page.mouse.move(*self.on_page(corner))
        self.page.mouse.up()

    def middle_id(self):
        """The vertex in the middle of the map, which this locks."""
        self.page.locator("#map").press("Enter")
        expect(self.page.locator("#vertex")).to_be_visible()
        return self.page.locator("#vertex hgroup").inner_text().split()[-1]

    def lit(self):
        """The rows that the spotlight covers."""
        return set(np.flatnonzero(self.pixels(SPOTLIGHT, self.places())[:, 3] == 255).tolist())

    def until(self, condition):
        wait_for(condition, 30)


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_text(name, exact=True).click()
    return download.value.path()


def selected_ids(page):
    with downloaded(page, "Download CSV").open(newline="") as file:
        return [line["id"] for line in csv.DictReader(file)]


def drop(page, files):
    """Drop files, given as {name: text}, on the page."""
    page.evaluate(DROP, files)


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)

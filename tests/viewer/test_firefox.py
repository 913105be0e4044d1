"""The main flows in Firefox."""

import numpy as np
import pytest

from benchmarks.server import wait_for
from tests.samples import knn
from tests.viewer.firefox import FIREFOX, Firefox
from tests.viewer.screen import BACKGROUND, DOTS, READ_PIXELS, fitted

ENTER, ESCAPE = "\ue007", "\ue00c"


@pytest.fixture
def firefox(tmp_path):
    if FIREFOX is None:
        pytest.skip("firefox is not installed")
    with Firefox(tmp_path) as firefox, firefox.window(1366, 657):
        yield firefox
    assert firefox.errors == []


def test_from_a_mended_file_to_a_lock_a_selection_and_a_search(firefox, server, points, tmp_path):
    path = tmp_path / "sheet.csv"
    path.write_text("x,y\n0.5,1.5\n2.5,inf\n3.5,4.5\n")
    firefox.goto(server.url)
    firefox.choose_file("#file", path)
    firefox.click("[name=k]")
    firefox.type(f"8{ENTER}")
    firefox.wait_for_text("#error", "line 3")
    np.savetxt(path, points, delimiter=",")
    firefox.click("#run")
    firefox.wait_for_text("#error", "Choose it again")
    firefox.choose_file("#file", path)
    firefox.click("#run")
    firefox.wait_for_text("#clusters button")

    job_id = firefox.value("location.pathname").rpartition("/")[2]
    table = server.http.get(f"/v1/jobs/{job_id}/result").json()["vertices"]
    box = firefox.value("document.getElementById('map').getBoundingClientRect()")
    corner, size = np.array([box["x"], box["y"]]), np.array([box["width"], box["height"]])

    def shows(layout):
        places = np.floor(fitted(table, size, layout)).tolist()
        pixels = np.array(firefox.value(f"({READ_PIXELS})([{DOTS}, {places}])"))
        return (pixels != BACKGROUND).any(axis=1).all()

    assert shows("embedding") and not shows("eigenmap")
    places = fitted(table, size)
    row = int(knn(places, 1)[0].argmax())
    firefox.drag(corner + places[row])
    firefox.wait_for_text("#lists span")
    assert firefox.texts("#lists span") == list(map(str, knn(points, 8)[1][row]))

    firefox.click("#lasso")
    firefox.drag(*(corner + size * [[0.01, 0.01], [0.5, 0.01], [0.5, 0.99], [0.01, 0.99]]))
    selected = int(firefox.texts("#selected")[0].split()[0])
    # A vertex within a pixel or two of the line may fall on either side.
    least, most = ((places[:, 0] < size[0] / 2 + margin).sum() for margin in (-2, 2))
    assert least <= selected <= most
    firefox.type(ESCAPE)

    firefox.click("#layout label:last-child")
    wait_for(lambda: shows("eigenmap"))
    firefox.click("#search")
    firefox.type(f"14{ENTER}")
    wait_for(lambda: "layout=eigenmap&locked=14&camera=" in firefox.value("location.hash"))

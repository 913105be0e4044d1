import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.sparse.csgraph import laplacian
from scipy.spatial.distance import cdist

from tests.samples import knn, knn_matrix, undirected
from tests.viewer.screen import DOTS, MARKS, Screen, downloaded, selected_ids

PLAIN = "thumbnails=false"
K = 8


@pytest.fixture
def view(page, job, table):
    return lambda address=PLAIN: Screen(page, job, table, address)


def names(rows):
    return [f"v{row}" for row in rows]


def loneliest(places):
    """The vertex farthest from any other, which a pointer cannot mistake."""
    return int(knn(places, 1)[0].argmax())


def assert_spotlight(screen, rows):
    """`rows` are lit, and no other vertex is unless one of theirs covers it."""
    places = screen.places()
    covered = set(np.flatnonzero(cdist(places, places[rows]).min(axis=1) < 10).tolist())
    screen.until(lambda: set(rows) <= screen.lit() <= covered)


def test_hover_lights_the_neighbours_and_a_click_locks_them(view, page, points):
    screen = view()
    row = loneliest(screen.places())
    lists = knn(points, K)[1]
    place = screen.on_page(screen.places()[row])

    page.mouse.move(*place)
    assert_spotlight(screen, [row, *lists[row]])

    page.mouse.click(*place)
    expect(page.locator("#lists .mention span")).to_have_text(names(lists[row]))
    listed_by = page.locator("#listed-by .mention span").all_inner_texts()
    assert set(listed_by) == set(names(np.flatnonzero((lists == row).any(axis=1))))

    page.mouse.move(0, 0)
    page.get_by_label("Light up").fill("3")
    assert_spotlight(screen, [row, *lists[row, :3]])

    page.mouse.click(*place)
    expect(page.locator("#overview")).to_be_visible()


def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans(view, page):
    screen = view()
    row = loneliest(screen.places())
    start, end = screen.on_page(screen.places()[row]), screen.on_page([300, 300])
    page.mouse.move(*start)
    page.mouse.wheel(0, -500)
    expect(page).to_have_url(re.compile(r"camera=.*,2$"))
    zoomed = page.url
    page.mouse.down()
    page.mouse.move(*end)
    page.mouse.up()
    expect(page).not_to_have_url(zoomed)
    page.mouse.click(*end)
    expect(page.locator("#vertex-id")).to_have_text(f"v{row}")

    page.get_by_label("Show the whole map").click()
    screen.until(lambda: screen.shows("embedding"))


def test_the_matrices_are_those_of_the_six_and_follow_the_pointer(view, page, points):
    row = 4
    screen = view(f"{PLAIN}&locked={row}")
    six = [row, *knn(points, K)[1][row, :5]]
    W = undirected(knn_matrix(points, K))[six][:, six].toarray()
    assert 0 < W.sum() < 30, "the test needs both links and gaps"
    cells = page.locator(".matrices tbody td")
    expected = np.ravel([W, np.diag(W.sum(axis=1)), laplacian(W)])
    expect(cells).to_have_text([str(value).replace("-", "−") for value in expected])

    page.mouse.move(*screen.on_page(screen.places()[six[2]]))
    expect(page.locator(".matrices td.lit")).to_have_count(3 * 11)
    lit = np.reshape(cells.evaluate_all("all => all.map(td => td.matches('.lit'))"), (3, 6, 6))
    assert lit[:, 2].all() and lit[:, :, 2].all()


def test_layouts_and_steps_of_the_sweep_move_into_each_other(new_page, server, job, table):
    page = new_page(server, reduced_motion="no-preference")
    screen = Screen(page, job, table, PLAIN)
    assert screen.shows("embedding") and not screen.shows("eigenmap")

    page.evaluate("""() => {
      const canvas = document.querySelector("#map canvas"), context = canvas.getContext("2d");
      const put = context.putImageData.bind(context);
      window.frames_drawn = 0;
      context.putImageData = (...given) => (window.frames_drawn++, put(...given));
    }""")
    page.get_by_label("Eigenmap").check()
    screen.until(lambda: screen.shows("eigenmap"))
    assert page.evaluate("frames_drawn") > 2

    page.get_by_label("From k").select_option("40")
    expect(page.get_by_label("Animate")).to_be_disabled()
    page.get_by_label("To k").select_option("6")
    with page.expect_request("**/*eigenmap_k40_1*"):
        page.get_by_label("Animate").click()
    for k in (40, K, 6):
        expect(page.get_by_role("radio", name=str(k), exact=True)).to_be_checked()
        screen.until(lambda k=k: screen.shows("eigenmap" if k == K else f"eigenmap_k{k}"))
    assert not screen.shows("eigenmap_k40")


def test_one_dimension_keeps_the_order_of_the_first_column(view, page, table):
    screen = view(f"{PLAIN}&layout=eigenmap&axes=1")
    expect(page.get_by_text("only left and right")).to_be_visible()
    width, height = screen.box[1]
    screen.lasso([(2, 2), (width / 2, 2), (width / 2, height - 2), (2, height - 2)])
    first = np.array(table["eigenmap_1"])
    assert selected_ids(page) == names(np.flatnonzero(first < (first.min() + first.max()) / 2))


def test_the_lasso_takes_what_is_inside_it(view, page):
    screen = view()
    width, height = screen.box[1]
    screen.lasso([(1, 1), (width - 1, 1), (1, height - 1)])
    beyond_diagonal = ((screen.places() - 1) / (screen.box[1] - 2)).sum(axis=1) - 1
    chosen = set(selected_ids(page))
    # A vertex within a pixel or two of the line may fall on either side.
    assert set(names(np.flatnonzero(beyond_diagonal < -0.004))) <= chosen
    assert chosen <= set(names(np.flatnonzero(beyond_diagonal < 0.004)))


def test_colours_follow_the_column_and_its_legend(view, page, table):
    screen = view()
    places = screen.places()
    clear = knn(places, 1)[0][:, 0] > 10
    lightness = screen.pixels(DOTS, places[clear])[:, :3] @ [0.3, 0.6, 0.1]
    assert np.corrcoef(lightness, np.array(table["log_density"])[clear])[0, 1] > 0.95

    page.get_by_label("Colour by").select_option("side")
    expect(page.locator("#legend button")).to_have_text(["east", "west"])
    east = np.array(table["side"]) == "east"

    def is_blue():
        red, _, blue, _ = screen.pixels(DOTS, places[clear]).T
        return blue > red + 100

    screen.until(lambda: (is_blue() == east[clear]).all())
    page.get_by_role("button", name="west").click()
    screen.until(lambda: not is_blue().any())
    page.locator("#map").press("s")
    assert selected_ids(page) == names(np.flatnonzero(~east))


def test_thumbnails_show_each_vertex_its_own_image(view, points):
    screen = view("")
    grey = 255 * (points[0] - points.min()) / np.ptp(points)
    quarters = screen.places()[0] + 6 * np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]])
    screen.until(lambda: np.allclose(screen.pixels(MARKS, quarters)[:, 0], grey, atol=1))


def test_the_summary_names_the_extremes_and_the_downloads_work(view, page, job, table):
    screen = view()
    expect(page.locator("#density")).to_be_visible()
    density = dict(zip(table["id"], np.float32(table["log_density"]), strict=True))
    for end, is_top in (("densest", True), ("sparsest", False)):
        shown = [density[name] for name in page.locator(f"#{end} span").all_inner_texts()]
        assert shown == sorted(density.values(), reverse=is_top)[:5]
    dimension = "{estimate:.1f}most likely {low:.1f} to {high:.1f}"
    expect(page.locator("#figures dd")).to_have_text(
        [dimension.format(**job["summary"]["dimension"]), "100%by multidimensional scaling"]
    )
    bars = page.locator("#histogram i").evaluate_all("all => all.map(bar => parseInt(bar.title))")
    assert bars == np.histogram(table["log_density"], len(bars))[0].tolist()

    page.get_by_role("button", name="Download").click()
    assert len(downloaded(page, "edges.csv").read_text().splitlines()) == 1 + 150 * K
    page.get_by_role("button", name="Download").click()
    picture = Image.open(downloaded(page, "view.png"))
    place = screen.places()[:1]
    assert picture.getpixel(place[0].astype(int).tolist()) == tuple(screen.pixels(DOTS, place)[0])
    # Below the map is the legend, whose ramp runs from this blue to this yellow.
    legend = np.array(picture)[int(screen.box[1][1]) + 1 :, :, :3].reshape(-1, 3)
    assert (cdist([[0x46, 0x36, 0xC9], [0xF0, 0xF9, 0x21]], legend).min(axis=1) < 10).all()


def test_the_keyboard_is_enough_and_the_address_keeps_the_view(view, page, new_page, server):
    view()
    page.get_by_label("Embedding").press("ArrowRight")
    page.get_by_label("Mirror").press("Enter")
    page.get_by_label("Colour by").press("ArrowUp")
    expect(page).to_have_url(re.compile("mirrored=true&color=in_degree"))
    page.get_by_label("Find an id or a label").press_sequentially("V14")
    expect(page.get_by_role("option", name="v14", exact=True)).to_be_visible()
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("locked=140&camera="))

    # On a screen of another size, the same vertex is in the middle, where Enter unlocks it.
    other = new_page(server, viewport={"width": 1000, "height": 900})
    other.goto(page.url)
    expect(other.get_by_label("Eigenmap")).to_be_checked()
    expect(other.locator("#vertex-id")).to_have_text("v140")
    expect(other.locator("#map")).to_have_attribute("aria-busy", "false")
    other.locator("#map").press("Enter")
    expect(other.locator("#overview")).to_be_visible()


def test_an_address_that_does_not_fit_the_job_shows_the_default_view(view, page):
    screen = view(f"{PLAIN}&layout=other&k=7&locked=150&color=id&camera=0,0,-1&count=x")
    assert screen.shows("embedding")
    expect(page).to_have_url(re.compile(f"#{PLAIN}$"))


def test_mirroring_and_another_k_keep_the_zoom_and_the_vertices_in_view(view, page):
    screen = view(f"{PLAIN}&layout=eigenmap")
    page.get_by_label("Find an id or a label").fill("v140")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("locked=140&camera="))
    zoom = page.url.rpartition(",")[2]
    assert float(zoom) > 1
    for control in ("Mirror left and right", "40", "Flip top and bottom"):
        page.get_by_label("Unlock").click()
        before = page.url.partition("camera=")[2]
        page.get_by_label(control, exact=True).click()
        expect(page).to_have_url(re.compile(f"camera=(?!{before}).*,{zoom}$"))
        screen.rest()
        assert screen.middle_id() == "v140"


def test_escape_closes_the_menu_first_and_only_then_lets_go(view, page):
    view(f"{PLAIN}&locked=4")
    page.locator("#map").press("s")
    page.get_by_role("button", name="Download", exact=True).click()
    page.keyboard.press("Escape")
    expect(page.locator("#downloads")).to_be_hidden()
    expect(page.locator("#selected")).to_have_text("150 vertices")
    expect(page.locator("#vertex")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#selection")).to_be_hidden()
    expect(page.locator("#vertex")).to_be_hidden()


def test_a_failed_request_leaves_controls_and_address_as_the_map_is(new_page, server, job, table):
    page = new_page(server, statuses=["ERR_FAILED"])
    screen = Screen(page, job, table, PLAIN)
    expect(page.locator("#density")).to_be_visible()
    page.route("**/v1/**", lambda route: route.abort())
    page.get_by_label("Eigenmap").click()
    page.get_by_label("Colour by").select_option("side")
    page.locator("#map").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.get_by_label("Embedding")).to_be_checked()
    expect(page.get_by_label("Colour by")).to_have_value("log_density")
    expect(page).to_have_url(re.compile(f"#{PLAIN}$"))

    page.unroute("**/v1/**")
    page.get_by_label("Eigenmap").click()
    screen.until(lambda: screen.shows("eigenmap"))


def test_a_phone_fits_the_page_and_locks_by_touch(new_page, server, job, table):
    page = new_page(server, viewport={"width": 360, "height": 740}, has_touch=True)
    screen = Screen(page, job, table, f"{PLAIN}&layout=eigenmap")
    row = loneliest(screen.places("eigenmap"))
    page.touchscreen.tap(*screen.on_page(screen.places("eigenmap")[row]))
    expect(page.locator("#vertex-id")).to_have_text(f"v{row}")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator(".matrices th").first).to_have_css("font-size", "13px")


def test_ids_and_labels_stay_text(page, server):
    markup = "<img src=x onerror=alert(1)>"
    ids = [markup, "..", "a/b?c#d", "=1+1", "__proto__", "</li>"]
    ring = [[one, other] for one, other in zip(ids, np.roll(ids, 1), strict=True)]
    labels = {"id": ids, markup: ids}
    job = server.run(edges=ring, labels=labels, compute=["eigenmap"])
    Screen(page, job, None)
    page.get_by_label("Colour by").select_option(markup)
    expect(page.locator("#legend button")).to_have_text(sorted(ids))
    page.get_by_label("Find an id or a label").fill("<img")
    page.locator("#matches").get_by_text(markup).first.click()
    expect(page.locator("#vertex-id")).to_have_text(markup)
    page.locator("#listed-by").get_by_text("..").click()
    expect(page.locator("#vertex-id")).to_have_text("..")
    expect(page.locator("#facts dt").last).to_have_text(markup)
    expect(page.locator("img")).to_have_count(1)
    expect(page.locator("#warnings")).to_contain_text(job["summary"]["warnings"][0]["message"])


def test_a_fill_value_does_not_shrink_the_map_to_a_dot(page, server, points):
    job = server.run(points=[*points[:, :2], [9.97e36, 0]], compute=["embedding"])
    table = server.http.get(job["links"]["result"]).json()["vertices"]
    screen = Screen(page, job, {name: values[:-1] for name, values in table.items()})
    expect(page.get_by_text("Far outside this view: 1 vertex.")).to_be_visible()
    screen.until(screen.shows)


def test_a_job_with_no_map_still_has_its_summary_and_its_vertices(page, server, points):
    job = server.run(points=points, compute=["density"])
    page.goto(job["links"]["view"])
    expect(page.get_by_text("There is no map:")).to_be_visible()
    page.locator("#densest .mention").first.click()
    expect(page.locator("#facts")).to_contain_text("Density percentile")

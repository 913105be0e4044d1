"""What the viewer shows of each stage's answers, and of the user's own labels."""

import re
from functools import partial

import numpy as np
import pytest
from playwright.sync_api import expect

from hopmap.stages import COLUMNS, Role
from tests.samples import gaussian, knn, knn_matrix, undirected
from tests.viewer.screen import BACKGROUND, DOTS, MARKS, Screen, selected_ids
from tests.viewer.shop import AISLE, COPY, IDS, ORIGINAL, POINTS, STRAY, TITLES, K


@pytest.fixture
def view(page, shop, shop_table):
    return lambda address="": Screen(page, shop, shop_table, address)


def ids(chosen):
    return np.array(IDS)[chosen].tolist()


def fact(page, name):
    return page.locator(f"#facts dt:text-is('{name}') + dd")


def test_a_comparison_diverges_mutes_what_is_not_significant_and_leads_there(
    view, page, shop_table
):
    screen = view()
    expect(page.locator("#legend")).to_contain_text(re.compile("more april.*more may.*not signif"))
    rows, colors = screen.colors()
    ratio, error = (np.array(shop_table[name])[rows] for name in ("log_ratio", "log_ratio_error"))
    is_muted = np.abs(ratio) <= 1.96 * error
    assert is_muted.any() and (ratio[~is_muted] > 0).any()
    assert ((colors.max(axis=1) < 80) == is_muted).all()
    assert ((colors[:, 0] > colors[:, 2]) == (ratio > 0))[np.abs(ratio) > 3 * error].all()

    page.locator("#changed").get_by_role("button", name=re.compile("toys .* more may")).click()
    assert selected_ids(page) == ids(AISLE == "toys")
    expect(page).to_have_url(re.compile("camera="))
    assert screen.middle_id() in ids(AISLE == "toys")


def test_clusters_and_strays_are_named_and_lead_to_their_places(view, page):
    screen = view("color=cluster")
    expect(page.locator("#legend button")).to_have_text(["0 · books", "1 · garden", "2 · toys"])
    places = screen.places()
    middles = [np.median(places[aisle == AISLE], axis=0) for aisle in np.unique(AISLE)]
    near = np.mgrid[-20:21:5, -20:21:5].reshape(2, -1).T
    screen.until(lambda: all(screen.pixels(MARKS, at + near)[:, 3].any() for at in middles))

    page.locator("#clusters").get_by_role("button", name="1 garden 120").click()
    assert selected_ids(page) == ids(AISLE == "garden")
    page.get_by_role("button", name="Clear").click()
    page.locator("#strangest .mention").first.click()
    expect(page.locator("#vertex-subtitle")).to_have_text(IDS[STRAY])


def test_every_measure_in_the_table_of_stages_colours_the_map(view, page, shop_table):
    screen = view()
    expect(page.locator("#density")).to_be_visible()

    def follows(values):
        rows, colors = screen.colors()
        values = values.clip(*np.percentile(values, [1, 99]))[rows]
        lightness = colors @ [0.3, 0.6, 0.1]
        # A measure that is the same for all has one colour.
        return (
            np.corrcoef(lightness, values)[0, 1] > 0.95
            if np.ptp(values)
            else np.ptp(lightness) < 20
        )

    for name, column in COLUMNS.items():
        if column.role is Role.MEASURE and not column.diverging:
            screen.color_by(column.title)
            screen.until(partial(follows, np.array(shop_table[name], float)))


def test_labels_are_shown_exactly_and_missing_has_its_own_key(view, page, shop_table):
    screen = view("locked=0")
    exact = {"price": "1104.24", "serial": "9007199254740993", "added": "2023-01-01"}
    for name, text in (exact | {"year": "missing", "maker": "missing"}).items():
        expect(fact(page, name)).to_have_text(text)

    value, error = (float(f"{shop_table[n][0]:.3g}") for n in ("log_density", "log_density_error"))
    expect(fact(page, "Log density")).to_have_text(f"{value:g} ± {error:g}".replace("-", "−"))

    legends = {
        "year": ["2021", "2022", "2023", "2024", "missing"],
        "price": ["≤ 1108.24", "≥ 1459.24"],
        "serial": ["≤ 9007199254740997", "≥ 9007199254741348"],
        "added": ["≤ 2023-01-05", "≥ 2023-12-22"],
        "embedding_7": [f"≤ {4 / 7}", f"≥ {355 / 7}"],
    }
    for name, texts in legends.items():
        screen.color_by(name)
        expect(page.locator("#legend :is(.key, .ends span)")).to_have_text(texts)

    page.keyboard.press("Escape")
    screen.color_by("maker")
    expect(page.locator("#legend p.key")).to_have_text(["rarer values", "missing"])
    swatches = page.locator("#legend .swatch")
    colors = swatches.evaluate_all("all => all.map(swatch => swatch.style.background)")
    *named, rare, missing = np.array([re.findall(r"\d+", color) for color in colors], int)
    assert np.linalg.norm([*named, rare] - missing, axis=1).min() > 60


def test_a_long_list_says_what_it_leaves_out_and_is_one_stop_for_tab(view, page):
    view("color=maker&locked=3")
    keys = page.locator("#legend button.key")
    page.get_by_label("Colour by").press("Tab")
    for key in ("ArrowRight", "End", "Enter"):
        page.keyboard.press(key)
    expect(keys).to_have_count(100)
    expect(keys.nth(14)).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#legend :focus")).to_have_count(0)

    page.locator("#lists").get_by_role("button", name="and 6 more").click()
    expect(page.locator("#lists .mention")).to_have_count(K)
    assert page.locator("#lists > *").evaluate("list => list.scrollHeight == list.clientHeight")


def test_search_finds_labels_and_a_label_titles_the_vertices(view, page):
    view()
    search = page.get_by_label("Find an id or a label")
    search.fill("gard")
    page.get_by_role("option", name="garden aisle · 120 vertices").click()
    assert selected_ids(page) == ids(AISLE == "garden")

    search.fill("crème")
    search.press("Enter")
    expect(page.locator("#vertex hgroup > *")).to_have_text([TITLES[7], IDS[7]])
    nearest = knn(POINTS, 1)[1][7, 0]
    expect(page.locator("#lists span").first).to_have_text(TITLES[nearest])

    page.get_by_label("Unlock").click()
    page.get_by_label("Name vertices by").select_option("id")
    expect(page.locator("#strangest span").first).to_have_text(IDS[STRAY])
    expect(page).to_have_url(re.compile("title=id"))


def test_a_cluster_that_no_label_names_goes_by_the_title_of_its_densest_member(page, server):
    job = server.run(points=POINTS, ids=IDS, labels={"title": TITLES}, compute=["clusters"])
    page.goto(job["links"]["view"])
    exemplars = [IDS.index(each["exemplars"][0]) for each in job["summary"]["clusters"]["largest"]]
    expect(page.locator("#clusters span")).to_have_text([f"around {TITLES[r]}" for r in exemplars])


def test_any_two_columns_can_be_drawn_with_the_neighbours_that_they_keep(view, page, shop_table):
    screen = view()
    distinct = np.arange(len(IDS)) != COPY
    true = knn(POINTS[distinct], K)[1]
    for control, axes in (("Up", (1, 3)), ("Across", (3, 1))):
        page.get_by_role("combobox", name=control).select_option("3")
        screen.until(lambda axes=axes: screen.shows(axes=axes))
    picture = np.c_[shop_table["embedding_3"], shop_table["embedding_1"]][distinct]
    kept = np.mean([np.isin(*pair) for pair in zip(true, knn(picture, K)[1], strict=True)])
    assert kept < 0.8
    figure = f"{np.floor(1000 * kept) / 10:g}%in this picture, and 100% in all 3 columns"
    expect(page.locator("#figures dd").last).to_have_text(figure)


def test_each_component_has_a_band_of_its_own_in_one_dimension(view, page, shop_table):
    assert len(set(shop_table["component"])) == 3
    screen = view("layout=eigenmap&axes=1&color=component")
    width, height = screen.box[1]
    grid = np.mgrid[0:width:4, 0:height:4].reshape(2, -1).T
    pixels = screen.pixels(DOTS, grid)
    is_dot = np.abs(pixels - BACKGROUND).sum(axis=1) > 150
    hues = pixels[is_dot, :3] / np.linalg.norm(pixels[is_dot, :3], axis=1, keepdims=True)
    palette = np.array([[0x3F, 0x90, 0xDA], [0xFF, 0xA9, 0x0E], [0xBD, 0x1F, 0x01]])
    part = (hues @ (palette.T / np.linalg.norm(palette, axis=1))).argmax(axis=1)
    boxes = [np.percentile(grid[is_dot][part == each], [0, 100], axis=0) for each in range(3)]
    for one, other in ((0, 1), (0, 2), (1, 2)):
        assert ((boxes[one][1] < boxes[other][0]) | (boxes[other][1] < boxes[one][0])).any()


def test_a_copy_is_listed_by_those_who_list_its_point(view, page, shop_table):
    view(f"locked={COPY}&title=id")
    assert shop_table["in_degree"][COPY] > 0
    expect(page.locator("#listed-by-total")).to_have_text(str(shop_table["in_degree"][COPY]))
    expect(page.locator("#original")).to_have_text(IDS[ORIGINAL])


def test_ranked_lists_keep_their_order_and_a_recovered_direction_shows_its_chance(page, server):
    points = gaussian(200, 2)
    lists = knn(points, 10)[1]
    ranked = server.run(neighbors=lists, compute=["directed"])
    page.goto(f"{ranked['links']['view']}#locked=5")
    expect(page.locator("#lists span")).to_have_text(list(map(str, lists[5])))
    expect(page.locator("#order")).to_have_text("nearest first")
    expect(page.locator("#recovered")).to_be_hidden()

    job = server.run(adjacency=undirected(knn_matrix(points, 10)).toarray(), compute=["directed"])
    page.goto(f"{job['links']['view']}#locked=5")
    vertex = server.http.get(f"{job['links']['self']}/vertices/5").json()
    chances = [f"{int(100 * link['confidence'])}%" for link in vertex["lists"]]
    expect(page.locator("#lists small")).to_have_text(chances)
    expect(page.locator("#recovered")).to_be_visible()

"""New rows as files hold them. Each layout gives the same answer, in a batch of any size."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors

import hopmap
from tests.samples import gaussian, knn

OLD, NEW = gaussian(400, 4), gaussian(40, 4, 1)
DISTANCES, LISTS = NearestNeighbors(n_neighbors=10).fit(OLD).kneighbors(NEW)
NAMES = {"numbers": np.arange(400), "text": np.array([f"d{row}" for row in range(400)])}


def shuffled(table):
    return table.sample(frac=1, random_state=0)


LAYOUTS = {
    "in order": lambda log: log[["query", "doc"]],
    "with scores": lambda log: log[["query", "doc", "score"]],
    "with a position": lambda log: log.rename(columns={"rank": "position"}).drop(columns="score"),
    "no known names": lambda log: log[["query", "doc"]].set_axis(["user", "film"], axis=1),
    "shuffled, with ranks": shuffled,
    "wide": lambda log: (
        log.pivot(index="query", columns="rank", values="doc")
        .add_prefix("n")
        .reset_index(names="id")
    ),
}


def log_of(names, queries):
    count = len(queries)
    columns = {"query": queries.repeat(10), "rank": np.tile(np.arange(10) + 1, count)}
    columns |= {"doc": names[LISTS[:count]].ravel(), "score": 1 / (1 + DISTANCES[:count].ravel())}
    return pd.DataFrame(columns)


def radii(placed, queries):
    return pd.Series(placed.radius, placed.ids)[queries.astype(str)]


@pytest.fixture(scope="module", params=NAMES)
def old(request):
    return hopmap.analyze(neighbors=knn(OLD, 10)[1], ids=NAMES[request.param], compute=["density"])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_log_reads_as_its_lists(old, layout, tmp_path):
    expected = old.place(neighbors=LISTS).radius
    for queries in (np.arange(40), np.array(["top 3"]), np.arange(2)):
        LAYOUTS[layout](log_of(old.ids, queries)).to_csv(tmp_path / "log.csv", index=False)
        placed = old.place(tmp_path / "log.csv")
        np.testing.assert_allclose(radii(placed, queries), expected[: len(queries)])


def test_shuffled_scores_are_understood_or_refused(old):
    queries, expected = np.arange(40), old.place(neighbors=LISTS).radius
    log = shuffled(log_of(old.ids, queries)).drop(columns="rank")
    np.testing.assert_allclose(radii(old.place(edges=log), queries), expected)
    with pytest.raises(hopmap.InvalidInput, match="lower or a higher value"):
        old.place(edges=log[log["query"] == 0])
    alone = old.place(edges=log[log["query"] == 0], distances="similarity")
    assert alone.radius[0] == pytest.approx(expected[0])


def test_values_mean_what_the_old_ones_did_unless_they_cannot():
    distances, indices = knn(OLD, 10)
    lists = {"indices": indices, "distances": distances**2}
    old = hopmap.analyze(neighbors=lists, distances="squared", compute=["density"])
    placed = old.place(neighbors={"indices": LISTS, "distances": DISTANCES**2})
    np.testing.assert_allclose(placed.radius, DISTANCES[:, -1])
    log = log_of(old.ids, np.arange(40))
    assert old.place(edges=log.drop(columns="score")).options.distances == "rank"
    with pytest.raises(hopmap.InvalidInput, match="run against"):
        old.place(edges=log.drop(columns="rank"))


def test_points_are_matched_by_the_names_of_their_columns(tmp_path):
    # Small whole coordinates could be taken for row numbers.
    points = pd.DataFrame(
        (20 * np.r_[OLD, NEW] + 100).astype(int), columns=["p1", "p2", "p3", "p4"]
    )
    old = hopmap.analyze(points=points[:400], compute=["density"])
    points.iloc[400:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    expected = old.place(points=points[400:].to_numpy()).radius
    np.testing.assert_array_equal(old.place(tmp_path / "new.csv").radius, expected)
    with pytest.raises(hopmap.InvalidInput, match="lack the column 'p2'"):
        old.place(points=points[400:].rename(columns={"p2": "q"}))

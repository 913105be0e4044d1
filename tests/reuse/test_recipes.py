"""The manual's recipes for using a result again, run as they are written."""

import re
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import hopmap
from hopmap_service.cli import main
from tests.samples import gaussian, knn

RECIPES = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text()
pytestmark = pytest.mark.filterwarnings("ignore::hopmap.HopmapWarning")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


def run(command):
    return CliRunner().invoke(main, command.removeprefix("hopmap "))


def follow(title, **names):
    """Run a recipe's commands, then its Python, and return the variables that it leaves."""
    recipe = RECIPES.split(f"\n## {title}\n")[1].split("\n## ")[0]
    for command in re.findall(r"^hopmap run .*", recipe, re.M):
        assert (outcome := run(command)).exit_code == 0, outcome.output
    exec(re.search(r"```python\n(.*?)```", recipe, re.S)[1], names)
    return names


def export(path, sources, targets):
    count, k = targets.shape
    rank = np.tile(np.arange(k) + 1, count)
    table = pd.DataFrame({"source": sources.repeat(k), "target": targets.ravel(), "rank": rank})
    table.sample(frac=1, random_state=0).to_csv(path, index=False)


def test_the_nightly_refresh_finds_where_items_were_added():
    points = np.r_[gaussian(700, 3), [1.5, 0, 0] + 0.3 * gaussian(60, 3, 1)]
    skus = np.array([f"sku{row}" for row in range(760)])
    for day, count in (("monday", 700), ("tuesday", 760)):
        export(f"{day}.csv", skus[:count], skus[knn(points[:count], 12)[1]])
    crowded = follow("A nightly refresh")["crowded"]
    assert (
        np.median(np.linalg.norm(points[np.isin(skus, crowded.index)] - [1.5, 0, 0], axis=1)) < 0.7
    )
    assert hopmap.load("tuesday.hopmap").summary["aligned"]["median_move"] < 0.05

    assert run("run tuesday.csv --align-to monday.hopmap --save monday.hopmap").exit_code == 0
    assert len(hopmap.load("monday.hopmap").ids) == 760
    refused = run("run tuesday.csv --onto monday.hopmap --save monday.hopmap")
    assert (refused.exit_code, "choose a new name" in refused.output) == (2, True)


def test_queries_that_the_store_cannot_answer_stand_out():
    vectors = (gaussian(650, 16) + 9 * np.eye(16)[np.arange(650) % 2]).astype(np.float32)
    vectors[-10:, 5] += 12
    names = follow("Queries against a vector store", documents=vectors[:600], queries=vectors[600:])
    assert names["unanswered"][-10:].all() and names["unanswered"][:-10].sum() <= 1
    np.testing.assert_array_equal(names["topic"][:40], names["store"].cluster[:40])

    queries = np.array([f"query {row}" for row in range(50)])
    export("log.csv", queries, names["search"](vectors[600:], 15)["indices"])
    outcome = run("run log.csv --onto store.hopmap -o queries.csv --plot map.png --edges log.mtx")
    assert "onto 600 vertices" in outcome.output
    table = pd.read_csv("queries.csv", index_col="id").loc[queries]
    np.testing.assert_allclose(table[["embedding_1", "embedding_2"]], names["scored"].embedding)
    assert Path("log.mtx").read_text().splitlines()[1] == "50 600 750"


def test_two_conditions_show_where_they_differ():
    rng, kind = np.random.default_rng(0), np.arange(600) % 3
    treated = rng.random(600) < np.where(kind == 2, 0.9, 0.3)
    obs = pd.DataFrame({"condition": np.where(treated, "treated", "control")})
    counts = gaussian(600, 30) + 8 * np.eye(3, 30)[kind]
    follow("Two conditions in scanpy", adata=anndata.AnnData(counts, obs.rename("cell{}".format)))
    enriched = anndata.read_h5ad("cells.h5ad").obs["enriched"]
    assert enriched[kind == 2].mean() > 0.9 > 0.1 > enriched[kind != 2].mean()

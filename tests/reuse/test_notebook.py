"""Results in a notebook: their display, and AnnData."""

import json
import re
from base64 import b64decode
from io import BytesIO

import anndata
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import hopmap
from tests.samples import gaussian

POINTS = gaussian(200, 3) + 20 * (np.arange(200) % 2)[:, None]
NAMES = [f"<b>{row}" for row in range(200)]
pytestmark = pytest.mark.filterwarnings("ignore::hopmap.HopmapWarning")


@pytest.fixture(scope="module")
def result():
    labels = {"id": NAMES, "a/b": ["x", "y", "y", "x"] * 50}
    return hopmap.analyze(points=POINTS, ids=NAMES, labels=labels, compute=["all"], compare="a/b")


def cells(names):
    return anndata.AnnData(obs=pd.DataFrame(index=names))


def test_the_display_has_the_summary_and_the_map(result):
    html = result._repr_html_()
    assert "200 vertices" in html and "&lt;b&gt;" in html and "<b>" not in html
    shown = Image.open(BytesIO(b64decode(re.search(r'base64,(.*?)"', html)[1])))
    np.testing.assert_array_equal(shown, result.plot())
    assert "<img" not in hopmap.analyze(points=POINTS, compute=["density"])._repr_html_()


def test_results_follow_the_cells_names_and_survive_the_file(result, tmp_path):
    adata = cells(["other", *NAMES[::-1]])
    result.annotate(adata)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    adata = anndata.read_h5ad(tmp_path / "cells.h5ad")
    np.testing.assert_array_equal(adata.obsm["X_hopmap"][:0:-1], result.embedding)
    np.testing.assert_array_equal(adata.obs["hopmap_log_density"][:0:-1], result.log_density)
    assert list(adata.obs["hopmap_cluster"][:0:-1]) == list(map(str, result.cluster))
    assert adata.obs.iloc[0].isna().all()
    stored = adata.uns["hopmap"]
    assert stored["summary"]["dimension"]["estimate"] == result.dimension
    largest = stored["summary"]["clusters"]["largest"]
    assert json.loads(largest) == result.summary["clusters"]["largest"]
    assert list(stored["clusters"]["size"]) == [100, 100]


def test_rows_without_names_are_matched_by_position():
    result, adata = hopmap.analyze(points=POINTS, compute=["density"]), cells(NAMES)
    result.annotate(adata, key="knn")
    np.testing.assert_array_equal(adata.obs["knn_radius"], result.radius)
    with pytest.raises(hopmap.InvalidInput, match="either way"):
        result.annotate(cells(result.ids[::-1]))
    with pytest.raises(hopmap.InvalidInput, match="no cell has an id"):
        result.annotate(cells(NAMES[:50]))

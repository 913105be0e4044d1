import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from hopmap import HopMap
from tests.samples import gaussian

pytestmark = pytest.mark.filterwarnings("ignore::hopmap.HopmapWarning")


def test_the_estimator_checks_pass():
    # One check is skipped unless SciPy was started for other array libraries.
    checks = check_estimator(HopMap(), on_skip=None)
    assert sum(check["status"] == "passed" for check in checks) > 40


def test_a_pipeline_classifies_new_rows_on_the_map():
    label = np.arange(600) % 3
    points = pd.DataFrame(gaussian(600, 6) + 5 * np.eye(3, 6)[label], columns=list("abcdef"))
    steps = StandardScaler(), HopMap(options={"compute": ["clusters"]}), KNeighborsClassifier()
    pipeline = make_pipeline(*steps).set_output(transform="pandas").fit(points[:450], label[:450])
    assert pipeline.score(points[450:], label[450:]) > 0.95
    assert list(pipeline[:2].transform(points[:1])) == ["hopmap0", "hopmap1"]
    assert len(pipeline[1].result_.cluster) == 450


def test_precomputed_neighbours_score_as_the_points_do():
    old, new = gaussian(400, 3), gaussian(50, 3, 1)
    steps = KNeighborsTransformer(n_neighbors=10), HopMap(metric="precomputed")
    scores = [each.fit(old).score_samples(new) for each in (make_pipeline(*steps), HopMap(k=10))]
    np.testing.assert_allclose(*scores, atol=1e-3)


def test_scores_are_the_log_density():
    new = gaussian(300, 2, 1)
    scores = HopMap().fit(gaussian(2000, 2)).score_samples(new)
    # A plain estimate from 15 neighbours would have a median error of 0.17.
    assert np.median(np.abs(scores + (new**2).sum(axis=1) / 2 + np.log(2 * np.pi))) < 0.17


def test_scikit_learn_is_optional():
    script = (
        "import sys; sys.modules['sklearn'] = None; from hopmap import *; import hopmap;"
        "hopmap.HopMap"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stderr.endswith("pip install 'hopmap[sklearn]'\n")

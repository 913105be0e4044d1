"""The rounds of `hopmap.direction.learned` for a graph with UMAP's weights."""

from hopmap.direction.fuzzy import FIXED_NAMES, RESIDUAL_NAMES
from hopmap.direction.learned import FUZZY_ROUND_MODELS
from hopmap.direction.messages import INPUT_NAMES
from hopmap.models.mlp import MLP
from training import rounds

SETTINGS = rounds.Settings(
    graphs=2000, arcs=12_000, populations=0.4, subsets=0.08, steps=4000, weighted=True
)
ERROR = rounds.ERROR
INPUTS = dict.fromkeys(FUZZY_ROUND_MODELS, INPUT_NAMES + FIXED_NAMES + RESIDUAL_NAMES)


def fit() -> dict[str, MLP]:
    return rounds.fit_rounds(INPUTS, SETTINGS)


def errors(seed: int) -> dict[str, float]:
    return dict.fromkeys(INPUTS, rounds.cross_entropy(seed, SETTINGS))

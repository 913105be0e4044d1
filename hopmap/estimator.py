"""hopmap as a scikit-learn transformer. Only this module needs scikit-learn."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils import Tags, check_random_state
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "hopmap.HopMap needs scikit-learn 1.6 or later; pip install 'hopmap[sklearn]'"
    ) from error

from hopmap.analysis import analyze
from hopmap.errors import InvalidInput
from hopmap.options import Options
from hopmap.result import Result

_NEEDED = ("density", "embedding")


class HopMap(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Map points, then place new ones on that map and score them by its density.

    `n_components`, `k` and `metric` are those of `hopmap.Options`, and `random_state` gives its
    `seed`. With `metric="precomputed"`, X is a sparse matrix of the distances from each row to its
    neighbours among the fitted rows, as `KNeighborsTransformer` makes. `options` holds any others.

    After `fit`, `embedding_` is the map and `result_` the whole `hopmap.Result`.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        k: int | None = None,
        metric: str = "euclidean",
        options: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_components = n_components
        self.k = k
        self.metric = metric
        self.options = options
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        own = {"n_components": self.n_components, "k": self.k, "seed": seed}
        own |= {"distances": "plain"} if self._is_precomputed else {"metric": self.metric}
        options = Options.parse({"compute": _NEEDED, **own, **(self.options or {})})
        compute = list(dict.fromkeys([*options.compute, *_NEEDED]))
        rows = self._rows(X, reset=True, ensure_min_samples=2)
        self.result_ = analyze(**rows, options=options, compute=compute)
        self.embedding_ = self.result_.columns["embedding"]
        self._n_features_out = options.n_components
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        # Later steps of a pipeline may work in place.
        return self.fit(X).embedding_.copy()

    def transform(self, X: Any) -> np.ndarray:
        """The place of each row on the fitted map, which does not move."""
        return self._place(X, "embedding").columns["embedding"]

    def score_samples(self, X: Any) -> np.ndarray:
        """The log density of the fitted rows at each row of X. Lower is more unusual."""
        placed = self._place(X, "density")
        if placed.log_density is None:
            raise InvalidInput(f"there is no density. {placed.summary['density']['reason']}")
        return placed.log_density

    def _place(self, X: Any, task: str) -> Result:
        check_is_fitted(self)
        return self.result_.place(**self._rows(X, reset=False), compute=[task])

    def _rows(self, X: Any, **checks: Any) -> dict[str, Any]:
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32], **checks)
        return {"adjacency" if self._is_precomputed else "points": X}

    @property
    def _is_precomputed(self) -> bool:
        return self.metric == "precomputed"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.pairwise = True, self._is_precomputed
        return tags

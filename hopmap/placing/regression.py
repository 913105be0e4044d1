"""Predict a row's value from its list, by what holds between the old rows' values and lists.

Nothing here knows how the values were made, so new rows land on the old scale by any method.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

# The penalty counts as this many rows, and this share of all, that show no effect.
_RIDGE_ROWS, _RIDGE_SHARE = 3.0, 1e-3


@dataclass(frozen=True)
class Evidence:
    """What lists of one length say, with a row for each list and a column for each member."""

    values: np.ndarray
    """The members' own; NaN where unknown, or on another scale."""
    overlap: np.ndarray
    """The four layers of `Lists.overlap`, then the log of how many others list each member."""
    log_lengths: np.ndarray
    """A few summaries of each list's distances, or no columns."""

    def features(self) -> np.ndarray:
        """The first is the members' mean. Sums run along rows, so no row affects another."""
        mean = known_mean(self.values)
        excess = np.nan_to_num(self.values - mean[:, None])
        inside, _, listing, cohesion, _ = self.overlap
        each = np.stack([excess, excess * inside, excess * listing, inside**2, *self.overlap], 1)
        rank = np.arange(excess.shape[1]) + 1.0
        weighings = np.ones_like(rank), 1 / rank, rank
        means = [(each * (weights / weights.sum())).sum(axis=2) for weights in weighings]
        whole = np.stack([inside.mean(1), cohesion.mean(1), excess.std(1), means[1][:, 0]], 1)
        left, right = np.triu_indices(whole.shape[1])
        products = whole[:, left] * whole[:, right]
        return np.column_stack([mean, *means, whole[:, 2], products, self.log_lengths])


@dataclass(frozen=True)
class Regression:
    """Ridge regression of how far a value lies from the mean of its list."""

    weights: np.ndarray
    intercept: float
    error: float
    """The root mean square of what it leaves unexplained."""

    @classmethod
    def fit(cls, features: np.ndarray, values: np.ndarray) -> Self:
        excess = values - features[:, 0]
        features, excess = features[np.isfinite(excess)], excess[np.isfinite(excess)]
        if not len(excess):
            return cls(np.zeros(features.shape[1]), 0.0, np.nan)
        center, spread = features.mean(axis=0), features.std(axis=0) + 1e-9
        standard = (features - center) / spread
        penalty = (_RIDGE_ROWS + _RIDGE_SHARE * len(excess)) * np.eye(len(center))
        weights = np.linalg.solve(standard.T @ standard + penalty, standard.T @ excess) / spread
        residual = excess - features @ weights
        return cls(weights, residual.mean(), residual.std())

    def predict(self, features: np.ndarray) -> np.ndarray:
        return features[:, 0] + self.intercept + (features * self.weights).sum(axis=1)


def known_mean(values: np.ndarray) -> np.ndarray:
    """The mean along the second axis of what is not NaN, or NaN."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=1) / (~np.isnan(values)).sum(axis=1)

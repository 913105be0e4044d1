"""The log ratio of two groups, smoothed over ever wider neighbourhoods, with its noise at each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtrc, logit

from hopmap.runtime.progress import Progress, unreported
from hopmap.solvers.diffusion import diffused

STEPS = (1, 2, 4, 8, 16, 32)
_SHUFFLES = 14
# Neighbouring scales tell much the same, so the six count as fewer tests.
_TESTS = 4
_SAMPLE = 2000
_TINY = 1e-6


@dataclass(frozen=True, eq=False)
class Scales:
    """Arrays have a row for each of `STEPS`, and a column for each vertex."""

    share: float
    """Of the second group, in all."""
    rows: np.ndarray
    """How many at each vertex have a group. Like `seconds`, it is the same at every scale."""
    seconds: np.ndarray
    log_ratio: np.ndarray
    noise: np.ndarray
    """The standard deviation of `log_ratio`, were the groups alike."""
    band: np.ndarray
    """What the next scale takes from the second group's share, in standard deviations."""
    correlation: np.ndarray
    """Between the noise at any two scales."""
    p_value: float
    """That the groups are alike."""

    @cached_property
    def bands(self) -> np.ndarray:
        """A column for what each scale adds to the next wider one. They sum to the finest."""
        return -np.diff(self.log_ratio, axis=0, append=0).T


def smooth_groups(
    links: csr_array,
    vertex: np.ndarray,
    is_second: np.ndarray,
    *,
    seed: int,
    progress: Progress = unreported,
) -> Scales:
    """Diffuse the groups of some rows, which lie at `vertex`, beside shuffled copies of them.

    The copies show what chance alone would give at each place and scale. Time: O(edges).
    """
    n, share, rng = links.shape[0], float(is_second.mean()), np.random.default_rng(seed)
    spread = np.sqrt(share * (1 - share))
    standard = (is_second - share) / spread
    rows = [None, standard, *(rng.permutation(standard) for _ in range(_SHUFFLES))]
    totals = np.stack([np.bincount(vertex, each, n) for each in rows], axis=1, dtype=np.float32)
    counts, finer, sample = totals[:, 0].copy(), None, slice(None, None, n // _SAMPLE + 1)
    excess, noise, bands, p_values, samples = [], [], [], [], []
    for done, steps in zip((0, *STEPS), STEPS, strict=False):
        totals = diffused(links, totals, steps - done)
        means = totals[:, 1:] / (totals[:, :1] + _TINY)
        excess.append(means[:, 0].copy())
        # Out of reach of any row with a group, nothing is known.
        noise.append(np.where(totals[:, 0] > _TINY, _chance(means), 1).clip(max=1))
        p_values.append(_energy_test(means, counts, kurtosis=1 / spread**2 - 6, noise=noise[-1]))
        samples.append(np.ravel(means[sample, 1:] / noise[-1][sample, None]))
        if finer is not None:
            bands.append(_in_deviations(finer - means))
        finer = means
        progress(steps / STEPS[-1])
    deviation = np.array(noise)
    # One row's worth of the overall share keeps the logit finite.
    shares = share + spread * np.array(excess) / (1 + deviation**2)
    return Scales(
        share=share,
        rows=counts,
        seconds=np.bincount(vertex, is_second, n),
        log_ratio=logit(shares.clip(_TINY, 1 - _TINY)) - logit(share).item(),
        noise=deviation / spread.item(),
        band=np.array([*bands, _in_deviations(means)]),
        correlation=_correlation(np.array(samples, float)),
        p_value=min(1, _TESTS * min(p_values)),
    )


def _correlation(samples: np.ndarray) -> np.ndarray:
    units = samples / (np.linalg.norm(samples, axis=1, keepdims=True) + _TINY)
    return units @ units.T


def _chance(means: np.ndarray) -> np.ndarray:
    shuffled = means[:, 1:]
    return np.sqrt(np.einsum("ij,ij->i", shuffled, shuffled) / _SHUFFLES) + _TINY


def _in_deviations(means: np.ndarray) -> np.ndarray:
    return means[:, 0] / _chance(means)


def _energy_test(
    means: np.ndarray, counts: np.ndarray, *, kurtosis: float, noise: np.ndarray
) -> float:
    """The chance that shuffled groups would stay as uneven after smoothing as the true ones.

    The energy is a quadratic form yᵀMy. The shuffles' own energies estimate tr M, and their inner
    products tr M², which fit a scaled χ² (Satterthwaite).
    """
    gram = (means.T @ (means * counts[:, None])).astype(float)
    shuffled = gram[1:, 1:]
    mean = shuffled.diagonal().mean()
    variance = 2 * np.mean(shuffled[np.triu_indices(_SHUFFLES, 1)] ** 2)
    # A rare group adds to the variance, and the mean is itself an estimate.
    variance += max(kurtosis, 0) * float(counts @ noise**4)
    variance *= 1 + 2 / _SHUFFLES
    if not variance > 0:
        return 1.0
    return float(chdtrc(2 * mean**2 / variance, 2 * mean * gram[0, 0] / variance))

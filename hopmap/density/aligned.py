"""The density on the scale of an earlier result, so that the two can be subtracted."""

import numpy as np
from scipy import ndimage

from hopmap.aligning.earlier import Earlier
from hopmap.density import stage
from hopmap.density.summary import DensitySummary
from hopmap.findings import Findings
from hopmap.runtime.progress import Progress
from hopmap.section import Caveat

# Of the new estimate over the dimension in use. That of an absolute density is a whole number,
# which may have been well above the estimate from the start.
_RELATIVE_DRIFT, _ABSOLUTE_DRIFT = (0.75, 1.3), (0.5, 1.5)


def run(found: Findings, earlier: Earlier, progress: Progress) -> DensitySummary | None:
    """Count volume in the earlier dimension, and keep the level where that is free to choose."""
    before, estimate = earlier.section("density"), found.dimension
    if earlier.column("log_density") is None or not estimate:
        return stage.run(found, progress)
    dimension = found.dimension = found.options.dimension or before["dimension"]
    found.volume_dimension = dimension, found.volume_dimension[1]
    summary = stage.run(found, progress)
    found.dimension = estimate
    if "log_density" not in found.columns or summary is None:
        return summary
    if not summary.absolute:
        _level(found, earlier)
    least, most = _ABSOLUTE_DRIFT if before["absolute"] else _RELATIVE_DRIFT
    if summary.absolute and not before["absolute"]:
        found.warnings.append(_changed("The density is now absolute, and was relative"))
    elif dimension != before["dimension"]:
        found.warnings.append(_changed(f"The dimension was {before['dimension']:.3g} before"))
    elif not least < estimate / dimension < most:
        message = (
            f"The dimension is now {estimate:.3g}, but densities are still per volume in "
            f"{dimension:.3g} dimensions. Run once without align_to to start afresh."
        )
        found.warnings.append(Caveat(code="dimension_changed", message=message))
    return summary


def _changed(cause: str) -> Caveat:
    return Caveat(code="scale_changed", message=f"{cause}, so the two cannot be subtracted.")


def _level(found: Findings, earlier: Earlier) -> None:
    """In each component, leave the median vertex's density and radius as they were."""
    columns, component = found.columns, found.graph.scale

    def offset(gaps: np.ndarray) -> np.ndarray:
        known, offsets = np.isfinite(gaps), np.zeros(len(found.graph.sizes))
        if len(met := np.unique(component[known])):
            offsets[met] = ndimage.median(gaps[known], component[known], met)
        return offsets[component]

    log_density, radius = columns["log_density"], columns["radius"]
    columns["log_density"] = log_density + offset(earlier.column("log_density") - log_density)
    columns["radius"] = radius * np.exp(offset(np.log(earlier.column("radius") / radius)))

"""The eigenmap with the signs of an earlier one."""

import numpy as np

from hopmap.aligning.earlier import Earlier
from hopmap.eigenmap import stage
from hopmap.eigenmap.summary import EigenmapSummary
from hopmap.findings import Findings
from hopmap.runtime.progress import Progress


def run(found: Findings, earlier: Earlier, progress: Progress) -> EigenmapSummary:
    """Columns are only mirrored, because turning them would leave no eigenvectors."""
    summary, before = stage.run(found, progress), earlier.column("eigenmap")
    if before is not None:
        largest = slice(found.graph.sizes[0])
        agreement = np.nansum(before[largest] * found.columns["eigenmap"][largest], axis=0)
        for layout in (found.columns["eigenmap"], *found.sweep.values()):
            layout *= np.where(agreement < 0, -1, 1)
    return summary

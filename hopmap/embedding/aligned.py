"""A map that starts from an earlier one and holds to it."""

import numpy as np

from hopmap.aligning.earlier import Earlier
from hopmap.embedding import stage
from hopmap.embedding.recall import neighbor_recall
from hopmap.embedding.sharpening import sharpen
from hopmap.embedding.summary import EmbeddingSummary
from hopmap.findings import Findings
from hopmap.graph.search.queries import PointIndex
from hopmap.runtime.progress import Progress, portion


def run(found: Findings, earlier: Earlier, progress: Progress) -> EmbeddingSummary:
    summary, before = stage.run(found, portion(progress, 0, 0.8)), earlier.column("embedding")
    if before is None:
        return summary
    fresh, known = found.columns["embedding"], np.isfinite(before[:, 0])
    if not known.all():
        near = PointIndex(fresh[known]).nearest(fresh[~known], min(3, int(known.sum())))[0]
        before[~known] = np.median(before[known][near], axis=1)
    layout = found.columns["embedding"] = sharpen(found.graph, before, portion(progress, 0.8, 1))
    recall = neighbor_recall(found.graph, layout, seed=found.options.seed)
    return summary.model_copy(update={"recall": recall})

"""Put the separate layouts of a graph's components on one map, without overlap."""

import numpy as np

from hopmap.graph.structure import Graph

_MARGIN = 0.08


def side_by_side(graph: Graph, layout: np.ndarray) -> np.ndarray:
    """Lay the components in rows, largest first. The largest stays where it is."""
    if len(graph.sizes) == 1:
        return layout
    low, high = _padded_boxes(graph, layout)
    extent = high - low
    corner = np.zeros_like(low)
    if layout.shape[1] == 1:
        corner[1:] = np.cumsum(extent[:-1], axis=0)
    else:
        row_width = max(1.3 * np.sqrt(extent.prod(axis=1).sum()), extent[:, 0].max())
        left = top = bottom = 0.0
        for index, (width, height) in enumerate(extent.tolist()):
            if left + width > row_width:
                left, top = 0.0, bottom
            corner[index] = left, top - height
            left, bottom = left + width, min(bottom, top - height)
    return _moved(graph, layout, corner - low)


def apart(graph: Graph, layout: np.ndarray) -> np.ndarray:
    """Part the components where they overlap, and keep their order from side to side."""
    low, high = _padded_boxes(graph, layout)
    start = low.copy()

    def separate(group: np.ndarray) -> None:
        if len(group) < 2:
            return
        axis, before, after = _cleanest_cut(low, high, group)
        separate(before)
        separate(after)
        overlap = max(0.0, high[before, axis].max() - low[after, axis].min())
        low[after, axis] += overlap
        high[after, axis] += overlap

    separate(np.arange(len(low)))
    return _moved(graph, layout, low - start)


def set_aside(layout: np.ndarray, movable: np.ndarray) -> np.ndarray:
    """Shift the `movable` rows together, by the least that takes their box off that of the rest."""
    if not movable.any():
        return layout
    own, rest = layout[movable, :2], layout[~movable, :2]
    margin = _MARGIN * np.ptp(rest, axis=0).max()
    overlaps = margin + np.array([rest.max(0) - own.min(0), own.max(0) - rest.min(0)])
    side, axis = np.unravel_index(overlaps.argmin(), overlaps.shape)
    moved = layout.copy()
    moved[movable, axis] += (-1) ** side * max(overlaps[side, axis], 0)
    return moved


def _cleanest_cut(
    low: np.ndarray, high: np.ndarray, group: np.ndarray
) -> tuple[int, np.ndarray, np.ndarray]:
    """The axis along which two parts of `group` overlap least, and those parts."""
    order = group[np.argsort(low[group] + high[group], axis=0, kind="stable")]
    reach = np.maximum.accumulate(np.take_along_axis(high, order, axis=0))
    onset = np.minimum.accumulate(np.take_along_axis(low, order, axis=0)[::-1])[::-1]
    # Cuts near the middle keep the recursion shallow.
    skip = len(group) // 4
    overlap = (reach[:-1] - onset[1:])[skip : len(group) - 1 - skip]
    position, axis = divmod(int(overlap.argmin()), low.shape[1])
    return axis, order[: skip + position + 1, axis], order[skip + position + 1 :, axis]


def _padded_boxes(graph: Graph, layout: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The corners of a box around each component, in the first two columns."""
    low = np.minimum.reduceat(layout[:, :2], graph.starts[:-1])
    high = np.maximum.reduceat(layout[:, :2], graph.starts[:-1])
    span = (high - low).max(axis=1)
    # A share of the usual spacing keeps even a lone vertex clear, and many of them compact.
    spacing = (span / graph.sizes ** (1 / low.shape[1])).max() or 1.0
    margin = (_MARGIN * span + spacing / 4)[:, None]
    return low - margin, high + margin


def _moved(graph: Graph, layout: np.ndarray, shift: np.ndarray) -> np.ndarray:
    moved = layout.copy()
    moved[:, :2] += (shift - shift[0])[graph.component]
    return moved


def with_fixed_signs(layout: np.ndarray) -> np.ndarray:
    """Flip each centred column so that its longer tail points to the negative side."""
    return layout * np.where((layout * layout * layout).sum(axis=0) > 0, -1, 1)


def upright(layout: np.ndarray) -> np.ndarray:
    """`layout` centred and turned to its principal axes, the widest first, with fixed signs."""
    layout = layout - layout.mean(axis=0)
    return with_fixed_signs(layout @ np.linalg.eigh(layout.T @ layout)[1][:, ::-1])


def aligned(layout: np.ndarray, target: np.ndarray, *, scaling: bool) -> np.ndarray:
    """Move, turn and maybe mirror `layout` onto `target`; with `scaling`, give it equal spread."""
    center = target.mean(axis=0)
    layout, target = layout - layout.mean(axis=0), target - center
    left, _, right = np.linalg.svd(layout.T @ target)
    if scaling and layout.any():
        layout *= np.linalg.norm(target) / np.linalg.norm(layout)
    return layout @ (left @ right) + center

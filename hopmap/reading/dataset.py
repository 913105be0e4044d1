"""An input after reading: the one form that every kind and file format arrives in."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hopmap.options import Kind


@dataclass(frozen=True)
class Dataset:
    """Either `points` or `links`, with a row for each of `ids`, in the caller's order."""

    kind: Kind
    ids: pa.Array
    """Distinct strings."""
    points: np.ndarray | None = None
    """(n, columns) finite float32 or float64 coordinates, which may be the caller's own."""
    coordinates: list[str] | None = None
    """The names of those columns, if they have any."""
    links: csr_array | None = None
    """(n, n), or (n, known vertices), with sorted int32 indices, no self loops and no repeats.
    Every stored entry is a link, zeros too. The data are int8 ones unless `has_values`."""
    has_values: bool = False
    """The data of `links` are the file's own finite values. Unless `distances` names their
    meaning, they may be anything."""
    positions: np.ndarray | None = None
    """Aligned with `links.data`: each link's place in its list as that was written, with gaps
    where others were dropped. None where the format has no order, or with `distances=ignore`."""
    recorded_meaning: str | None = None
    """What the file says its values are: `plain`, `squared`, `cosine`, `connectivities`, or the
    name of another metric."""
    unknown: list[str] = field(default_factory=list)
    """The ids that were listed but are not among the known vertices."""
    labels: dict[str, pa.Array] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """Sentences that say how the input was read and what was ignored."""

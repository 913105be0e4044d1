"""Derive the examples in service/examples/ from the data in benchmarks/data/."""

import gzip
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from hopmap_service.examples import EXAMPLES

DATA = Path(__file__).parent / "data"
ZIP_CODES = 10_000
K = 20
SEED = 0


def zipcode_table() -> np.ndarray:
    """A header, then each sampled code with its state and its K nearest codes.

    Distance is Euclidean in longitude and latitude, so that one flat map is the true one.
    Rows and lists are sorted by id, so their order says nothing about distance.
    """
    data = np.load(DATA / "zipcodes.npz")
    # Codes that share a spot have no nearest among themselves, so one stands for each spot.
    _, distinct = np.unique(data["points"], axis=0, return_index=True)
    sample = np.random.default_rng(SEED).choice(distinct, ZIP_CODES, replace=False)
    sample = sample[np.argsort(data["ids"][sample])]

    points = data["points"][sample]
    neighbors = np.sort(KDTree(points).query(points, K + 1)[1][:, 1:])

    indptr = np.arange(0, neighbors.size + 1, K)
    components, _ = connected_components(
        csr_array((np.ones(neighbors.size), neighbors.ravel(), indptr))
    )
    if components > 1:
        raise SystemExit(f"seed {SEED} gives {components} components; choose another")

    ids = data["ids"][sample]
    header = ["zip", "state", *(f"neighbor_{column}" for column in range(1, K + 1))]
    return np.vstack([header, np.c_[ids, data["labels"][sample], ids[neighbors]]])


def digit_table() -> np.ndarray:
    """A header, then each image's digit and its 64 pixels."""
    data = np.load(DATA / "digits.npz")
    header = ["digit", *(f"pixel_{pixel}" for pixel in range(1, 65))]
    return np.vstack([header, np.c_[data["labels"], data["points"]].astype(int).astype(str)])


def main() -> None:
    for name, table in {"zipcodes": zipcode_table(), "digits": digit_table()}.items():
        text = "".join(",".join(row) + "\n" for row in table)
        size = EXAMPLES[name].path.write_bytes(gzip.compress(text.encode(), mtime=0))
        print(f"{EXAMPLES[name].path.name}: {len(table) - 1:,} rows, {size:,} bytes")


if __name__ == "__main__":
    main()

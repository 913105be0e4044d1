"""What is left of direction and radius in an undirected graph, bare or with UMAP's weights.

python -m benchmarks.unions
"""

import numpy as np
from scipy.optimize.elementwise import find_root
from scipy.sparse import csr_array
from scipy.stats import spearmanr

import hopmap
from benchmarks import cases, published
from benchmarks.measure import print_table


def connectivities(points: np.ndarray, k: int) -> csr_array:
    """UMAP's fuzzy union, as scanpy stores it for `n_neighbors` = k + 1."""
    distances, neighbors = cases.exact_neighbors(points, k)
    gaps = (distances - distances[:, :1]) / distances[:, -1:]

    def surplus(log_rate: np.ndarray, row: np.ndarray) -> np.ndarray:
        return np.exp(-np.exp(log_rate)[:, None] * gaps[row]).sum(axis=1) - np.log2(k + 1)

    rows = np.arange(len(points))
    # Where ties for the nearest already exceed the sum, UMAP stops at a steep fall.
    rate = np.nan_to_num(np.exp(find_root(surplus, (-5, 12), args=(rows,)).x), nan=100)
    own = np.exp(-rate[:, None] * gaps).ravel().clip(1e-30)
    lists = csr_array((own, (np.repeat(rows, k), neighbors.ravel())), shape=(len(rows),) * 2)
    return (lists + lists.T - lists * lists.T).astype(np.float32)


def main() -> None:
    samples = [
        cases.real("zipcodes", k=15, n=4000),
        cases.real("digits", k=15),
        cases.real("pbmc", k=14),
        cases.simulated(cases.clusters, d=3, n=4000, k=15),
        cases.simulated(cases.clusters, d=10, n=4000, k=15),
    ]
    arcs, radii = {}, {}
    for case in samples:
        results = [
            hopmap.analyze(adjacency=graph, compute=["directed", "density"])
            for graph in (case.undirected, connectivities(case.points, case.k), case.arcs)
        ]
        found = [each.directed for each in results[:2]]
        found.append(published.shared_direction(case.undirected, case.k))
        arcs[case.name] = [1 - case.arcs[each.nonzero()].mean() for each in found]
        radii[case.name] = [1 - spearmanr(each.radius, case.radius)[0] for each in results]
    for columns, rows in (
        (["wrong arcs", "bare", "with weights", "shared neighbours"], arcs),
        (["1 − rank correlation of the radius", "bare", "with weights", "directed"], radii),
    ):
        print_table(columns, [[name, *(f"{x:.3f}" for x in row)] for name, row in rows.items()])


if __name__ == "__main__":
    main()

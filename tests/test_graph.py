import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from hopmap.graph.structure import INWARD, OUTWARD, build_graph, entry_rows, keep_best


@st.composite
def link_matrices(draw):
    n, share = draw(st.integers(2, 40)), draw(st.floats(0, 0.3))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    return (rng.random((n, n)) < share) * ~np.eye(n, dtype=bool) * rng.uniform(1, 2, (n, n))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(link_matrices())
def test_graph_agrees_with_dense_arithmetic(lengths):
    graph, order = build_graph(csr_array(lengths), k=1, data="distances")
    lengths = lengths[order][:, order]
    listed = (lengths > 0).astype(int)
    pairs = entry_rows(graph.union), graph.union.indices
    assert np.array_equal(graph.arcs.toarray(), listed)
    assert np.array_equal(graph.distances, lengths[lengths > 0])
    assert np.array_equal(graph.union.toarray(), OUTWARD * listed + INWARD * listed.T)
    assert np.array_equal(graph.shared, (listed @ listed.T)[pairs])
    assert np.array_equal(graph.union_distances, np.maximum(lengths, lengths.T)[pairs])
    count, label = connected_components(listed, directed=False)
    assert len(graph.sizes) == count == len(set(zip(label, graph.component, strict=True)))
    assert list(graph.sizes) == sorted(graph.sizes, reverse=True)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(link_matrices(), st.integers(1, 6))
def test_keep_best_keeps_the_largest_of_each_row(values, k):
    matrix = csr_array(values)
    cutoff = np.sort(values, axis=1)[:, -k:][:, :1]
    assert np.array_equal(
        keep_best(matrix, matrix.data, k)[0].toarray(), values * (values >= cutoff)
    )

import numpy as np
import pytest

from hopmap.direction.messages import CHANNELS, INPUTS
from hopmap.graph.structure import build_graph, entry_rows
from tests.samples import gaussian, knn_matrix, undirected
from training.direction import loss_gradients
from training.network import random_network


def test_the_backward_pass_agrees_with_finite_differences():
    lists = knn_matrix(gaussian(500, 4), 10)
    graph, order = build_graph(undirected(lists), k=10, directed=False)
    truth = lists[order[entry_rows(graph.arcs)], order[graph.arcs.indices]] > 0
    rng = np.random.default_rng(0)
    networks = [random_network(rng, [INPUTS, 16, 2 * CHANNELS]) for _ in range(3)]
    layers = [layer for network in networks for layer in network.layers]

    def slope(layer, direction, step=0.03):
        losses = []
        for move in (step, -step):
            layer += move * direction
            losses.append(loss_gradients(networks, graph, truth)[0])
            layer -= move * direction
        return (losses[0] - losses[1]) / (2 * step)

    gradients = loss_gradients(networks, graph, truth)[1]
    norms = np.array([np.linalg.norm(gradient) for gradient in gradients])
    slopes = np.array(list(map(slope, layers, map(np.divide, gradients, norms))))
    # The gradient has an arbitrary scale, ignores rounding, and counts early rounds a little.
    assert slopes / slopes.sum() == pytest.approx(norms / norms.sum(), rel=0.1)

import numpy as np
import pytest

from hopmap.density.refinement import refine
from hopmap.direction.learned import FUZZY_ROUND_MODELS, ROUND_MODELS, learned_beliefs
from hopmap.models.mlp import load_model
from hopmap.solvers.multigrid import Multigrid
from training import refinement
from training.fitting import fit_mlp
from training.simulation import simulate
from training.unions import union_example

torch = pytest.importorskip("torch", reason="needs the training extra")

from training.unrolled import Unrolled, _ProductSums  # noqa: E402


def test_a_fit_finds_a_known_function_of_unscaled_inputs_and_repeats():
    rng = np.random.default_rng(0)
    inputs = rng.random((2000, 2)) * [1000, 0.01] + [5000, 0]
    wanted = np.abs(inputs[:, 0] - 5500) / 500 + 100 * inputs[:, 1]
    batches = rng.integers(2000, size=(250, 128))

    def loss(outputs, wanted):
        return (outputs[:, 0] - wanted).square().mean()

    first, second = (
        fit_mlp(inputs, [wanted], loss, batches, widths=[16, 1], rate=0.05) for _ in range(2)
    )
    assert np.abs(first(inputs)[:, 0] - wanted).mean() < 0.02
    assert (first(inputs) == second(inputs)).all()


@pytest.mark.parametrize("models", [ROUND_MODELS, FUZZY_ROUND_MODELS], ids=["bare", "fuzzy"])
def test_the_unrolled_rounds_compute_what_the_library_does(models):
    example = union_example(simulate(1, 400, 10), 10)
    given = example.graph, example.weights if models is FUZZY_ROUND_MODELS else None
    networks = [list(map(torch.from_numpy, load_model(name).layers)) for name in models]
    unrolled = Unrolled(*given)
    *_, (log_odds, _) = unrolled.run(networks)
    difference = log_odds.sigmoid().numpy() - learned_beliefs(*given).probability[unrolled.entries]
    # The library rounds its states to bytes.
    assert np.abs(difference).mean() < 0.005


def test_the_unrolled_refinement_computes_what_the_library_does(monkeypatch):
    solve = Multigrid.solve
    monkeypatch.setattr(Multigrid, "solve", lambda self, b, **_: solve(self, b, tolerance=1e-4))
    case = refinement.example(4)
    layers = {
        name: list(map(torch.from_numpy, load_model(name).layers)) for name in refinement.INPUTS
    }
    layers = {name: [layer.requires_grad_() for layer in each] for name, each in layers.items()}
    ours = refine(case.graph, case.start, case.dimension)
    assert np.abs(refinement.unrolled(case, layers).detach().numpy() - ours).mean() < 0.02


def test_the_fused_product_has_the_gradient_of_the_plain_one():
    rng = np.random.default_rng(0)
    x, y = (torch.tensor(rng.random((9, 4), np.float32), requires_grad=True) for _ in range(2))
    triples = rng.integers(9, size=(3, 50))
    into, of_x, of_y = torch.from_numpy(triples)
    plain = torch.zeros(9, 4).index_add(0, into, x[of_x] * y[of_y])
    fused = _ProductSums.apply(x, y, triples.astype(np.uint32), 9)
    gradients = (torch.autograd.grad(sums.square().sum(), (x, y)) for sums in (fused, plain))
    torch.testing.assert_close(*gradients)

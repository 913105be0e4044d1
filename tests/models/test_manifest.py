"""The shipped weights are those in the manifest, and still do as well as it says."""

import subprocess
import sys

import pytest

from hopmap.models.mlp import WEIGHTS, load_model
from training.manifest import QUICK_SIMULATIONS, checksum, held_out_errors, read_manifest
from training.recipes import RECIPES, dependents, recipe

MANIFEST = read_manifest()


def test_every_model_has_one_recipe_and_an_entry():
    made = sorted(model for name in RECIPES for model in recipe(name).INPUTS)
    assert made == list(MANIFEST) == sorted(path.stem for path in WEIGHTS.glob("*.npz"))


def test_recipes_follow_what_they_need():
    for place, needs in enumerate(RECIPES.values()):
        assert set(needs) <= set(list(RECIPES)[:place])
    assert {"density", "stacking"} <= set(dependents(["rounds"]))


@pytest.mark.parametrize("model", MANIFEST)
def test_the_entry_describes_the_weights(model):
    entry = MANIFEST[model]
    inputs = recipe(entry["recipe"]).INPUTS[model]
    assert entry["sha256"] == checksum(model)
    assert entry["inputs"] == ", ".join(inputs)
    assert len(set(inputs)) == len(load_model(model).layers[0]) - 1


@pytest.mark.parametrize("name", RECIPES)
def test_models_reach_their_recorded_scores(name):
    errors = held_out_errors(name, QUICK_SIMULATIONS)
    assert set(errors) == set(recipe(name).INPUTS)
    for model, error in errors.items():
        # The simulations are the recorded ones, so this only allows for another CPU's rounding.
        assert error <= 1.05 * MANIFEST[model]["held_out_quick"], f"python -m training {name}"


def test_scoring_needs_no_autodiff_library():
    script = "import sys; from training.recipes import *; list(map(recipe, RECIPES)); "
    script += "sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=WEIGHTS.parents[2])

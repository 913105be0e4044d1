"""The record of how each model is made and how well it does."""

import json
from collections import defaultdict
from dataclasses import asdict
from hashlib import sha256

import numpy as np

from hopmap.models.mlp import WEIGHTS
from training.recipes import RECIPES, recipe
from training.simulation import HELD_OUT

MANIFEST = WEIGHTS.with_name("manifest.json")
SIMULATIONS, QUICK_SIMULATIONS = 60, 6
"""How many are scored. The tests repeat the first few."""


def read_manifest() -> dict[str, dict]:
    return json.loads(MANIFEST.read_text()) if MANIFEST.exists() else {}


def record(name: str) -> dict[str, dict]:
    """Score the saved models of one recipe, and rewrite their entries."""
    module, errors = recipe(name), held_out_errors(name, SIMULATIONS)
    quick = held_out_errors(name, QUICK_SIMULATIONS)
    entries = {
        model: {
            "recipe": name,
            "after": RECIPES[name],
            "sha256": checksum(model),
            "inputs": ", ".join(inputs),
            "settings": asdict(module.SETTINGS),
            "error": module.ERROR,
            "held_out": errors[model],
            "held_out_quick": quick[model],
        }
        for model, inputs in module.INPUTS.items()
    }
    others = {model: entry for model, entry in read_manifest().items() if entry["recipe"] != name}
    MANIFEST.write_text(json.dumps(dict(sorted((others | entries).items())), indent=2) + "\n")
    return entries


def held_out_errors(name: str, simulations: int) -> dict[str, float]:
    """Each model's mean error on simulations that no fit has seen."""
    errors = defaultdict(list)
    for seed in range(HELD_OUT, HELD_OUT + simulations):
        for model, error in recipe(name).errors(seed).items():
            errors[model].append(error)
    return {model: float(f"{np.mean(values):.4g}") for model, values in errors.items()}


def checksum(model: str) -> str:
    return sha256((WEIGHTS / f"{model}.npz").read_bytes()).hexdigest()

"""Every model's recipe, in the order of fitting.

A recipe is a module of this package with three things:

    SETTINGS       a dataclass of what is simulated and how long it is fitted
    fit()          {model name: MLP}, fitted on seeds below `HELD_OUT`
    errors(seed)   {model name: error} of the saved models on one small simulation

and with `INPUTS`, {model name: the names of its inputs}, and `ERROR`, which says what is measured.
"""

from importlib import import_module
from types import ModuleType

RECIPES: dict[str, tuple[str, ...]] = {
    "rounds": (),
    "fuzzy_rounds": (),
    "volumes": ("rounds", "fuzzy_rounds"),
    "dimension": (),
    "refinement": (),
    "density": ("rounds", "volumes", "refinement"),
    "stacking": ("rounds", "volumes", "dimension"),
    "clusters": (),
    "compare": (),
    "local_dimension": (),
}
"""Each recipe, with those whose models make its inputs. These must stand above it."""


def recipe(name: str) -> ModuleType:
    return import_module(f"training.{name}")


def dependents(names: list[str]) -> list[str]:
    """The other recipes that go stale when these are refitted."""
    stale = set(names)
    for name, needs in RECIPES.items():
        if stale.intersection(needs):
            stale.add(name)
    return [name for name in RECIPES if name in stale and name not in names]

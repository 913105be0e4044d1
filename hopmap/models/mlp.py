"""Multilayer perceptrons, and the files that hold their weights."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

WEIGHTS = Path(__file__).with_name("weights")


@dataclass(frozen=True, eq=False)
class MLP:
    """Linear layers with ReLU between them, in float32."""

    layers: list[np.ndarray]
    """Each is (inputs + 1, outputs), and its last row is the bias."""
    bounds: np.ndarray | None = None
    """The least and greatest inputs seen in training. Clipping to them stops extrapolation."""

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """A row of outputs for each row of inputs."""
        if self.bounds is not None:
            inputs = np.clip(inputs, *self.bounds)
        values = inputs.astype(np.float32, copy=False)
        for depth, layer in enumerate(self.layers):
            if depth:
                np.maximum(values, 0, out=values)
            values = values @ layer[:-1]
            values += layer[-1]
        return values

    def save(self, name: str) -> None:
        path = WEIGHTS / f"{name}.npz"
        if self.bounds is None:
            np.savez_compressed(path, *self.layers)
        else:
            np.savez_compressed(path, *self.layers, bounds=self.bounds)
        load_model.cache_clear()


@cache
def load_model(name: str) -> MLP:
    with np.load(WEIGHTS / f"{name}.npz") as arrays:
        layers = [arrays[name] for name in arrays if name != "bounds"]
        return MLP(layers, arrays.get("bounds"))

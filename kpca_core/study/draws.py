"""The points that a seed stands for. Everything that repeats a simulation's sample draws it here."""

import numpy as np

from kpca_core._utils.arrays import Matrix
from kpca_core.densities import Density


def draw_sample(density: Density, m: int, seed: int) -> Matrix:
    """The sample of `simulate`. A larger m extends it."""
    return density.draw(m, np.random.default_rng(seed).spawn(2)[0])


def draw_held_out(density: Density, count: int, seed: int) -> Matrix:
    """Its held-out points, from a stream of their own."""
    return density.draw(count, np.random.default_rng(seed).spawn(2)[1])

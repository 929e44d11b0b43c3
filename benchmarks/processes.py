"""The cost of the radial route, and of a table as the population. Run: python benchmarks/processes.py"""

import itertools
from functools import partial

import numpy as np
from timing import header, medians, ms, row, verdict

from kpca_core import NormalDensity, gram_spectrum, named_kernel, process_spectrum
from kpca_lab.simulation.experiment import Simulation, Store
from kpca_lab.topics import residuals, spectrum

DIMENSIONS = (2, 3, 5, 10, 100)
FRESH = itertools.count(1)


def radial(name: str, dimension: int) -> float:
    """Its time over that of the Gram spectrum of 500 points. Each variance is new, so none is remembered."""
    kernel, points = (
        named_kernel(name, b=0.5 / dimension),
        np.random.default_rng(0).normal(size=(500, dimension)),
    )
    ours, gram = medians(
        lambda: process_spectrum(kernel, NormalDensity(1 + 1e-9 * next(FRESH), dimension)),
        partial(gram_spectrum, kernel, points),
        rounds=5,
    )
    return ours / gram


def move(store: Store, start: dict[str, object], control: str) -> None:
    """What the two main pages compute when a control takes a new value."""
    step = next(FRESH)
    settings = Simulation.from_values(
        start | {control: {"m": 400 + step % 200, "delta": 0.05 + step / 1e5, "seed": step}[control]}
    )
    study = store.study(settings)
    spectrum.section(study, typical=store.typical(settings))
    residuals.section(study, store.bounds(settings, study))


def main() -> None:
    header("radial route ÷ Gram spectrum, ≤ 1", *(f"d = {d}" for d in DIMENSIONS))
    for name in ("laplacian", "matern32", "matern52", "ntk", "polynomial"):
        row(name, *(f"{radial(name, d):.2f}" for d in DIMENSIONS))

    kept: dict[object, object] = {}
    store = Store(lambda key, make: kept[key] if key in kept else kept.setdefault(key, make(lambda *_: None)))
    header("moving", "the digits", "normal, d = 61", "ratio", "≤ 2")
    for control in ("m", "delta", "seed"):
        table, normal = medians(
            partial(move, store, {"density": "digits"}, control),
            partial(move, store, {"dimension": 61, "variance": 0.25 / 61}, control),
        )
        row(control, ms(table), ms(normal), f"{table / normal:.2f}", verdict(table <= 2 * normal))


if __name__ == "__main__":
    main()

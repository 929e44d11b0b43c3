"""Tables that need no download."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from kpca_core.common import InputError, Matrix
from kpca_core.rkhs.examples import parabola_sample, sine_sample
from kpca_lab.reading.draft import Cells, Reading, array_cells
from kpca_lab.reading.limits import LIMITS
from kpca_lab.reading.options import GUESS, ReadOptions
from kpca_lab.reading.roles import build_table
from kpca_lab.reading.table import Table
from kpca_lab.text import listed, quoted


@dataclass(frozen=True)
class Example:
    """An example's `label` in a menu, a `description` of what it holds, and the `credit` for its data."""

    label: str
    description: str
    credit: str


UCI = "from the UCI Machine Learning Repository, as shipped with scikit-learn."
SIMULATED = "Simulated, with a fixed seed."
EXAMPLES = {
    "iris": Example(
        "Iris",
        "150 flowers of three species, with 4 measurements each.",
        "R. A. Fisher (1936), as shipped with scikit-learn.",
    ),
    "wine": Example(
        "Wine",
        "178 wines of three cultivars, with 13 chemical measurements each.",
        f"M. Forina and others, {UCI}",
    ),
    "breast-cancer": Example(
        "Breast cancer",
        "569 benign or malignant samples, with 30 measurements of their cell nuclei.",
        f"W. H. Wolberg, W. N. Street and O. L. Mangasarian, {UCI}",
    ),
    "digits": Example(
        "Digits", "1,797 handwritten digits of 8 × 8 pixels.", f"E. Alpaydin and C. Kaynak, {UCI}"
    ),
    "diabetes": Example(
        "Diabetes",
        "442 patients, with 10 measurements each and the disease's progress a year later.",
        "B. Efron, T. Hastie, I. Johnstone and R. Tibshirani (2004), as shipped with scikit-learn.",
    ),
    "rings": Example(
        "Two rings",
        "600 points on two noisy rings, which no line separates.",
        SIMULATED,
    ),
    "moons": Example("Two moons", "600 points on two noisy arcs, which overlap.", SIMULATED),
    "sine": Example(
        "Sine wave",
        "600 points of the lecture's Example 1: x2 is sin x1 plus noise, and x3 to x5 are unrelated.",
        SIMULATED,
    ),
    "parabola": Example("Parabola", "600 points of five normal columns, and y = x1² plus noise.", SIMULATED),
    "noise": Example(
        "Pure noise", "300 rows of ten independent normal columns, and a coin's toss.", SIMULATED
    ),
    "plant": Example(
        "Plant", "500 independent readings of a reactor's ten sensors, in normal running.", SIMULATED
    ),
    "plant-fault": Example(
        "Plant with a fault",
        "400 more readings of that reactor. From the 201st, a leak lowers its pressure more and more.",
        SIMULATED,
    ),
}


def _rings() -> list[Cells]:
    rng = np.random.default_rng(0)
    is_outer = rng.permutation(600) < 300
    angle, radius = rng.uniform(0, 2 * np.pi, 600), np.where(is_outer, 1, 0.3) + rng.normal(0, 0.05, 600)
    ring = array_cells("ring", np.where(is_outer, "outer", "inner"), is_label=True)
    return [Cells("x", radius * np.cos(angle)), Cells("y", radius * np.sin(angle)), ring]


def _moons() -> list[Cells]:
    rng = np.random.default_rng(0)
    is_lower, angle = rng.permutation(600) < 300, rng.uniform(0, np.pi, 600)
    arc = np.array([np.cos(angle) - 0.5, np.sin(angle) - 0.25])
    x, y = np.where(is_lower, -arc, arc) + rng.normal(0, 0.25, (2, 600))
    return [
        Cells("x", x),
        Cells("y", y),
        array_cells("moon", np.where(is_lower, "lower", "upper"), is_label=True),
    ]


def _sine() -> list[Cells]:
    points = sine_sample(600, seed=0)
    half = np.where(points[:, 0] < np.pi, "crest", "trough")
    return [*_numbered(points), array_cells("half", half, is_label=True)]


def _parabola() -> list[Cells]:
    points, response = parabola_sample(600, seed=0)
    return [*_numbered(points), array_cells("y", response, is_label=True)]


def _noise() -> list[Cells]:
    rng = np.random.default_rng(0)
    columns = _numbered(rng.normal(size=(300, 10)))
    return [*columns, array_cells("coin", rng.choice(["heads", "tails"], 300), is_label=True)]


def _plant(rows: int, *, leak: bool) -> list[Cells]:
    """Four settings vary freely, and the other sensors follow them, though not linearly."""
    rng = np.random.default_rng(int(leak))
    feed, warmth, purity, stirring = rng.normal(0, 0.35, (4, rows))
    rate = np.exp(0.8 * warmth + 0.5 * purity + 0.3 * stirring)
    conversion = rate / (rate + 0.5 * (1.6 + feed))
    heat = conversion * (1.6 + feed)
    lost = leak * np.clip(np.arange(rows) - 199, 0, None) / 200
    sensors = {
        "feed": 50 + 20 * feed,
        "inlet_temperature": 80 + 15 * warmth,
        "purity": 95 + 2 * purity,
        "stirring": 300 + 60 * stirring,
        "reactor_temperature": 90 + 15 * warmth + 25 * heat,
        "pressure": 3 + 0.4 * (1 + feed) ** 2 + 0.3 * warmth - 1.5 * lost,
        "coolant": 10 + 12 * heat**2,
        "conversion": 100 * conversion,
        "level": 60 + 10 * np.sin(2 * feed),
        "vibration": np.exp(stirring) + 0.3 * feed**2,
    }
    noisy = (
        Cells(name, true + rng.normal(0, 0.04 * true[:200].std(), rows)) for name, true in sensors.items()
    )
    return [*noisy, array_cells("state", np.where(lost > 0, "leak", "normal"), is_label=True)]


def _numbered(points: Matrix) -> list[Cells]:
    return [Cells(f"x{j}", np.array(column)) for j, column in enumerate(points.T, start=1)]


_SIMULATED = {"rings": _rings, "moons": _moons, "sine": _sine, "parabola": _parabola, "noise": _noise}
_SIMULATED |= {"plant": lambda: _plant(500, leak=False), "plant-fault": lambda: _plant(400, leak=True)}
WITH_NEW_ROWS = {"plant": "plant-fault"}  # For an example of normal rows: the one that is to be checked.


def _shipped(name: str) -> list[Cells]:
    from sklearn import datasets

    load = getattr(datasets, f"load_{name.replace('-', '_')}")
    data = load(scaled=False) if name == "diabetes" else load()
    target = data.target_names[data.target] if "target_names" in data else data.target
    label = {"iris": "species", "wine": "cultivar", "breast-cancer": "diagnosis", "digits": "digit"}.get(
        name, "progress"
    )
    features = [
        array_cells(str(title), values) for title, values in zip(data.feature_names, data.data.T, strict=True)
    ]
    return [*features, array_cells(label, target, is_label=True)]


def example_table(name: str, options: ReadOptions = GUESS) -> Table:
    """The table of that `name` in `EXAMPLES`. Of the `options`, only the roles apply."""
    if name not in EXAMPLES:
        raise InputError(
            "no_such_example",
            f"There is no example {quoted(name)}. The examples are {listed(list(EXAMPLES))}.",
        )
    columns = _SIMULATED[name]() if name in _SIMULATED else _shipped(name)
    numbers = b"".join(cells.numbers.tobytes() for cells in columns if cells.numbers is not None)
    reading = Reading(options, LIMITS)
    reading.note_unused(options, "built in")
    return replace(build_table(name, hashlib.sha256(numbers).hexdigest(), columns, reading), is_example=True)

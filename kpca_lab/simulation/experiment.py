"""A simulated experiment, for sliders, links, flags and lessons, and the store of its results."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import pandas as pd
from pandas import DataFrame

from kpca_core import Study, estimate_tail, plain_eigenvalues, simulate, typical_spectrum
from kpca_core.alignment import Alignment, align
from kpca_core.common import ArgumentError, Note, Progress, Vector, checks
from kpca_core.densities import DENSITIES, DENSITY_PARAMETERS, Density, named_density
from kpca_core.kernels import KERNEL_PARAMETERS, KERNELS, Kernel, named_kernel
from kpca_core.process import Process, objection, process_of
from kpca_core.solvers import require_solver
from kpca_core.solvers.plain import WHOLE_UP_TO
from kpca_lab.controls import Compound, read_link, write_link
from kpca_lab.reading import EXAMPLES
from kpca_lab.settings import settings as server_settings
from kpca_lab.simulation.controls import DELTA, DENSITY, PARAMETERS, SHARED, SIMULATION, UPLOAD
from kpca_lab.simulation.population import Population, example_population

_LARGEST_M = (1_000_000, 20_000, 5_000)  # By a process's effort: what keeps a study to seconds.

_DEFAULTS = {control.name: control.default for control in SIMULATION} | {
    "guarantees": None,
    "solver": "auto",
    "tolerance": None,
}
# In every export, used or not, and in this order. Any other parameter is there only where it is used.
_ALWAYS_EXPORTED = ("b", "variance", "dimension", "degree", "aspect")


@dataclass(frozen=True)
class Simulation:
    """All that decides a simulated study. With `held_out=0` the study has the spectra alone.

    `parameters` has a value for each parameter of any kernel or density, whether this pair uses it or not.
    If the density is a table, that is the `population`.
    """

    kernel_name: str
    density_name: str
    parameters: tuple[tuple[str, float], ...]
    m: int
    delta: float
    held_out: int
    seed: int
    components: int
    guarantees: int | None
    centered: bool
    solver: str
    tolerance: float | None
    population: Population | None

    @classmethod
    def as_asked(cls, values: Mapping[str, Any]) -> Self:
        """Each setting from `values`, by name, or else from the paper's example."""
        given: dict[str, Any] = {**_DEFAULTS, **values}
        parameters = tuple((name, given[name]) for name in PARAMETERS)
        density = given["density"]
        population = example_population(density) if density in EXAMPLES else given.get("population")
        own: tuple[Any, ...] = *(given[name] for name in _OWN), None if density in DENSITIES else population
        return cls(given["kernel"], density, parameters, *own)

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> "Simulation":
        """What a page shows for these values of its controls: the nearest simulation that it offers."""
        return settle(values)[0]

    @property
    def values(self) -> dict[str, Any]:
        """Every setting, by name."""
        own = {name: getattr(self, name) for name in (*_OWN, "population")}
        return {"kernel": self.kernel_name, "density": self.density_name, **dict(self.parameters), **own}

    def settings(self) -> dict[str, object]:
        """The values as they are exported, with None for those that this kernel and density do not use."""
        values, used = self.values, self.uses
        if self.dimension == 1 and self.density_name != "normal":
            used = tuple(name for name in used if name != "dimension")
        names = "kernel", "density", *_ALWAYS_EXPORTED, *_OWN, *used
        own = {name: None if name in PARAMETERS and name not in used else values[name] for name in names}
        return own | ({"population": self.population.digest} if self.population else {})

    def checked(self) -> Self:
        """Refuse at once what `run` would, so that a long sweep does not fail on its last setting."""
        process_of(self.kernel, self.density)
        require_solver(self.solver)
        for name in ("m", "held_out"):
            checks.size(name, checks.whole(name, getattr(self, name)), self.dimension)
        checks.whole("components", self.components, most=checks.MAX_COMPONENTS)
        checks.whole("seed", self.seed, least=0)
        checks.probability("delta", self.delta)
        if self.tolerance is not None:
            checks.probability("tolerance", self.tolerance)
        if self.guarantees is not None:
            if checks.whole("guarantees", self.guarantees) > self.components:
                raise ArgumentError("guarantees", f"must be at most --components, which is {self.components}")
            if math.isinf(self.radius_squared):
                lack = f"the {self.kernel_name} kernel lacks under the {self.density_name} density"
                raise ArgumentError("guarantees", f"needs a finite R², which {lack}")
        return self

    def __getitem__(self, parameter: str) -> float:
        return dict(self.parameters)[parameter]

    @property
    def dimension(self) -> int:
        return self.population.rows.shape[1] if self.population else int(self["dimension"])

    @cached_property
    def kernel(self) -> Kernel:
        own = {name: value for name, value in self.parameters if name in KERNEL_PARAMETERS}
        return named_kernel(self.kernel_name, dimension=self.dimension, **own)

    @property
    def density(self) -> Density:
        if self.population:
            return self.population.density(checks.positive("variance", self["variance"]))
        own = {name: value for name, value in self.parameters if name in DENSITY_PARAMETERS}
        return named_density(self.density_name, **own)

    @property
    def process(self) -> Process:
        return process_of(self.kernel, self.density)

    @property
    def radius_squared(self) -> float:
        return self.process.radius_squared

    @property
    def density_label(self) -> str:
        return dict(DENSITY.options).get(self.density_name, "Your table")

    @property
    def objection(self) -> str | None:
        """Why the pair is not offered, or None if it is."""
        if not self.population and self.density_name not in DENSITIES:
            return "the table is not here: an upload lasts only until a reload"
        try:
            return objection(self.kernel, self.density)
        except ArgumentError as error:
            return f"for this density it {error.naming('').strip()}"

    @property
    def densities(self) -> tuple[str, ...]:
        """Those that suit the kernel. Like a sphere, any table has negative points and every moment."""
        suited = [name for name in DENSITIES if not self._plainest(name).objection]
        return *suited, *(EXAMPLES if "sphere" in suited else ())

    def _plainest(self, density: str) -> "Simulation":
        return self.as_asked(self.values | {"density": density, "dimension": 3 if density == "sphere" else 1})

    @property
    def uses(self) -> tuple[str, ...]:
        """The parameters that change this pair."""
        of_density = ("variance",) if self.population else DENSITIES[self.density_name].uses
        return KERNELS[self.kernel_name].uses + of_density

    @property
    def sliders(self) -> tuple[str, ...]:
        """Those that the pages offer."""
        on_a_line = self.as_asked(self.values | {"dimension": 2}).objection
        return tuple(name for name in self.uses if name != "dimension" or not on_a_line)

    def nearest_offered(self) -> "Simulation":
        """This pair, or else the same in its plainest dimension, or else the kernel's first density."""
        if not self.objection:
            return self
        return self._plainest(self.density_name if self.density_name in self.densities else self.densities[0])

    @cached_property
    def largest_m(self) -> int:
        """The largest sample that the pages draw on this server."""
        return min(_LARGEST_M[self.process.effort], server_settings().max_m)

    @property
    def is_cheap(self) -> bool:
        """Whether the pair is among the least costly to study."""
        return self.process.effort == 0

    @property
    def largest_live_m(self) -> int:
        """The largest m at which a study is quick enough to follow a moving slider."""
        return 50_000 if self.is_cheap else 1_000

    @property
    def arguments(self) -> dict[str, Any]:
        """What `simulate` takes for this, by keyword. So do `replicate` and `coverage`."""
        return {
            "kernel": self.kernel,
            "density": self.density,
            "m": self.m,
            "n_held_out": self.held_out or 1,
            "residuals": self.held_out > 0,
            "delta": self.delta,
            "n_components": self.components,
            "seed": self.seed,
            "centered": self.centered,
            "solver": self.solver,
            "tolerance": self.tolerance,
        }

    def run(self, progress: Progress | None = None) -> Study:
        return simulate(**self.arguments, progress=progress)

    def table_of(self, study: Study) -> DataFrame:
        """The study's table, with the guarantees beside it if they were asked for."""
        return study.table if self.guarantees is None else study.table.join(study.guarantees(self.guarantees))


_OWN = tuple(field.name for field in fields(Simulation)[3:-1])  # Those that are not the pair's.


def settle(values: Mapping[str, Any]) -> tuple[Simulation, list[Note]]:
    """The SIMULATION values, with a pair that is offered and an m within its limit. Notes say what moved."""
    names = *(control.name for control in SIMULATION), "population"
    asked = Simulation.as_asked({name: values[name] for name in names if name in values})
    offered, notes = asked.nearest_offered(), []
    if offered.density_name != asked.density_name:
        words = (
            f"The density is set to “{offered.density_label}”, because "
            f"{asked._plainest(asked.density_name).objection}."
        )
        notes.append(Note("other_density", words, density=offered.density_name))
    elif offered != asked:
        notes.append(
            Note(
                "on_a_line" if offered.dimension == 1 else "other_dimension",
                f"The dimension is set to {offered.dimension}, because {asked.objection}.",
            )
        )
    if offered.m > (limit := offered.largest_m):
        words = (
            f"The sample size is cut from {offered.m:,} to {limit:,}, the pages' limit for "
            "this kernel and density. Python and `kpca-lab simulate` go further."
        )
        return replace(offered, m=limit), [*notes, Note("m_cut", words, limit=limit)]
    return offered, notes


T = TypeVar("T")

LARGEST_K = 10


def bounded_components(settings: Simulation) -> int:
    """K: how many components our bounds cover at once."""
    return min(LARGEST_K, settings.components, settings.m)


def too_large_for_plain(settings: Simulation) -> bool:
    """Whether the ordinary eigenvalue routine would need a matrix that it cannot hold."""
    return settings.m > WHOLE_UP_TO and (settings.kernel_name, settings.dimension) != ("gaussian", 1)


@dataclass(frozen=True)
class Store:
    """`keep(key, compute)` calls `compute` with a progress callback, unless it has the result already."""

    keep: Callable[[Hashable, Callable[[Progress], Any]], Any]

    def get(self, key: Hashable, compute: Callable[[Progress], T]) -> T:
        """The result under this key."""
        result: T = self.keep(key, compute)
        return result

    def study(self, settings: Simulation) -> Study:
        fit = replace(settings, delta=DELTA.default)  # Only the bounds depend on δ.
        return self.get(("study", fit), fit.run).at_delta(settings.delta)

    def spectra(self, settings: Simulation) -> Study:
        """The study without its residuals on new data, at the default δ."""
        return self.study(replace(settings, held_out=0, delta=DELTA.default))

    def bounds(self, settings: Simulation, study: Study) -> pd.DataFrame | None:
        """Our sharper bounds, if the kernel is bounded."""
        if not study.premises.bounded:
            return None
        count = bounded_components(settings)
        return self.get(("bounds", settings), lambda progress: study.guarantees(count, progress=progress))

    def tail(self, settings: Simulation, study: Study) -> pd.DataFrame:
        """The process tail as the sample alone estimates it, beside the truth."""

        def compute(progress: Progress) -> pd.DataFrame:
            how: dict[str, Any] = {
                "n_components": settings.components,
                "centered": study.centered,
                "seed": study.seed,
            }
            return estimate_tail(study.kernel, study.sample, progress=progress, **how).join(
                study.table["process_tail"]
            )

        return self.get(("tail", replace(settings, delta=0, held_out=0)), compute)

    def typical(self, settings: Simulation) -> pd.Series:
        """The Gram eigenvalues that spreading alone would give."""
        pair, fit = (settings.kernel, settings.density), replace(settings, delta=0, held_out=0, seed=0)
        how: dict[str, Any] = {"m": fit.m, "n_components": fit.components, "centered": fit.centered}
        values = self.get(("typical", fit), lambda _: typical_spectrum(*pair, **how))
        return pd.Series(values, pd.RangeIndex(1, len(values) + 1, name="k"), name="typical_eigenvalue")

    def alignment(self, settings: Simulation, study: Study) -> Alignment:
        """The sample's axes against the process's. They must be uncentred."""
        return self.get(("alignment", settings), lambda progress: align(study, progress=progress))

    def plain(self, settings: Simulation, study: Study) -> tuple[Vector, float]:
        """What ordinary floating point reports for the uncentred Gram matrix, and its rounding floor."""
        return self.get(
            ("plain", replace(settings, delta=0, held_out=0)),
            lambda _: plain_eigenvalues(study.kernel, study.sample, n_components=settings.components),
        )


class Pin(Compound):
    """A control whose value is a `Simulation`, or None while nothing is pinned."""

    name = "pin"
    label = "Pin curves"
    help = "Keep the present curves as faint ghosts, then move the sliders to compare."
    expects = "a list of controls and their values, such as b:3,m:500"

    def parse(self, text: str) -> Simulation:
        """A control that is left out takes its default. An error never quotes `text`."""
        entries = [entry.partition(":") for entry in text.split(",")]
        query = {name.strip(): value for name, colon, value in entries if colon}
        if len(query) < len(entries) or not query.keys() <= {control.name for control in SIMULATION}:
            raise ValueError(f"it must be {self.expects}")
        values, refusals = read_link(SIMULATION, query)
        if refusals:
            raise ValueError(f"its {refusals[0].control.name} must be {refusals[0].control.expects}")
        if values["density"] not in dict(DENSITY.options):
            raise ValueError("a link does not hold its table")
        settled, adjustments = settle(values)
        if settled.m != values["m"]:
            raise ValueError(f"its m must be at most {settled.m:,} for its kernel and density")
        if adjustments:
            raise ValueError("its kernel, density and dimension are not offered together")
        return settled

    def format(self, value: Simulation) -> str:
        values = value.values | ({"density": UPLOAD} if value.density_name.startswith(SHARED) else {})
        return ",".join(f"{name}:{text}" for name, text in write_link(SIMULATION, values).items())


PIN = Pin()


def _phrases(settings: Simulation) -> list[str]:
    parameters = KERNEL_PARAMETERS | DENSITY_PARAMETERS
    return [
        f"kernel: {KERNELS[settings.kernel_name].label}",
        f"density: {settings.density_label}",
        *(f"{parameters[name].symbol} = {settings[name]:.15g}" for name in settings.sliders),
        f"m = {settings.m:,}",
        f"δ = {settings.delta:.15g}",
        f"components = {settings.components}",
        f"held-out points = {settings.held_out:,}",
        f"seed {settings.seed}",
        "centred" if settings.centered else "uncentred",
    ]


def pin_sentence(pinned: Simulation, present: Simulation) -> str:
    """What was pinned, in Markdown, with whatever differs from the present settings in bold."""
    now = _phrases(present)
    phrases = [phrase if phrase in now else f"**{phrase}**" for phrase in _phrases(pinned)]
    return f"Pinned, in faint lines: {', '.join(phrases)}."

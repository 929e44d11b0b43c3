"""What a step is about, a simulation, a table or the plane: its controls, pictures and numbers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from types import MappingProxyType
from typing import Any
from urllib.parse import urlencode

import numpy as np
import pandas as pd

from kpca_core.guarantees.records import ON_RESIDUALS
from kpca_core.kernels import KERNELS
from kpca_core.study import COLUMNS
from kpca_lab.analysis import controls
from kpca_lab.controls import Choice, Control, Setting, write_link
from kpca_lab.figures.spectra import eigenvalue_ratio, parting_k
from kpca_lab.lessons import plane
from kpca_lab.lessons.scenes import SCENES, comparison, rows_scene, table_scene
from kpca_lab.methods import Comparison
from kpca_lab.reading import EXAMPLES, example_table
from kpca_lab.simulation.controls import SIMULATION
from kpca_lab.simulation.experiment import Simulation, Store, settle, too_large_for_plain
from kpca_lab.text import decimal, number
from kpca_lab.topics import Section, Values
from kpca_lab.topics.comparison import Method, methods
from kpca_lab.topics.spectrum import sample_section
from kpca_lab.topics.tail import EIGENFUNCTION, largest_aligned_m

_BOUNDS = tuple(bound.name for bound in ON_RESIDUALS if bound.ours)
_TERMS = ("complexity_term", "confidence_term")
_TYPICAL = ("typical_eigenvalue", "typical_ratio")
# The row and the column of each in a comparison's table.
_SCORES = {
    f"{kind}{column}_score": (row, column)
    for row, kind in enumerate(("", "linear_"))
    for column in ("training", "held_out")
}
_FIT: tuple[Setting, ...] = (
    *(controls.CV, controls.WIDTH, controls.REG, controls.KERNEL),
    *controls.SHAPES.values(),
    *(controls.STANDARDIZE, controls.HELD_OUT_SHARE, controls.SEED),
)
# By the name that a lesson gives as its `plot`, which is also the path of the method's page.
METHODS = methods()


example = cache(example_table)


@dataclass(frozen=True)
class OnSimulation:
    """One of the SCENES of a simulated experiment."""

    plot: str

    controls = MappingProxyType({control.name: control for control in (*SIMULATION, EIGENFUNCTION)})
    at_k = (
        *COLUMNS,
        *_BOUNDS,
        *_TERMS,
        *_TYPICAL,
        "ratio",
        "beyond_sample",
        "rounding_error",
        "estimated_tail",
    )
    quantities = (*at_k, "parting_k")
    scope = ""  # Each kind of subject keeps its own `kernel`, `degree` and `seed` in a session.
    whose, sample_quantity, sample_setting = "", "ratio(5)", "m=5000"  # For messages.

    def unmet(self, values: Values, store: Store) -> Sequence[str]:
        """Why the server cannot give these values, if it cannot."""
        return settle(values)[1]

    def value(self, name: str, k: int | None, values: Values, store: Store) -> float:
        """One of the `quantities`. It is NaN if it is unresolved, or does not exist at these values."""
        settings = Simulation.from_values(values)
        study = store.study(settings)
        table = study.table
        source: pd.DataFrame | None = table
        if name == "parting_k":
            return parting_k(table) or math.nan
        if name == "ratio":
            source = table.assign(ratio=eigenvalue_ratio(table))
        elif name in _TYPICAL:
            typical = store.typical(settings)
            source = table.join(typical).assign(typical_ratio=typical / table["process_eigenvalue"])
        elif name == "estimated_tail":
            source = store.tail(settings, study)
        elif name in _BOUNDS:
            source = store.bounds(settings, study)
        elif name in _TERMS and study.premises.theorems_apply:
            source = study.theorem6_terms()
        elif name == "beyond_sample" and not settings.centered and settings.m <= largest_aligned_m(settings):
            source = store.alignment(settings, study).table
        elif name == "rounding_error" and not settings.centered and not too_large_for_plain(settings):
            plain, _ = store.plain(settings, study)
            source = table.assign(rounding_error=(table["gram_eigenvalue"].rdiv(plain) - 1).abs())
        if source is None or name not in source:
            return math.nan
        return float(source[name].to_dict().get(k, math.nan))

    def written(self, name: str, value: float) -> str:
        return number(value) if name in self.at_k else f"{value:.0f}"

    def linked(self, values: Values) -> Mapping[str, Control]:
        """The controls in the link of a step that has these values."""
        return self.controls

    @property
    def usual_sliders(self) -> tuple[str, ...]:
        """The controls under the plot of a step that names none."""
        own = {"eigenfunctions": (EIGENFUNCTION.name,), "theorem6": ("delta",), "bounds": ("held_out",)}
        return "m", *own.get(self.plot, ("b", "variance")), "seed"

    def opening(self, values: Values, before: Values | None, store: Store) -> Section:
        """The picture beside the question, for a step's `controls` and `before`."""
        if not before:
            return Section(sample_section(store, Simulation.from_values(values)).plots)
        plots = SCENES[self.plot](store, Simulation.from_values(before), 1).plots[:1]
        return Section([p._replace(caption=f"Before: {differences(self, before, values)}") for p in plots])

    def scene(self, values: Values, step: Values, before: Values | None, store: Store) -> Section:
        """What is revealed at these values of the controls, for a `step`'s own and its `before`."""
        now = Simulation.from_values(values)
        if not before:
            return SCENES[self.plot](store, now, int(values[EIGENFUNCTION.name]))._replace(notes=())
        sides = ("Before", differences(self, before, values)), ("Now", differences(self, values, before))
        captions = tuple(f"{when}: {changed}" if changed else when for when, changed in sides)
        return comparison(store, Simulation.from_values(before), now, captions)


@dataclass(frozen=True)
class OnTable:
    """One of METHODS on one of the examples. `columns` has the name or names for each of the method's."""

    plot: str
    table: str
    columns: tuple[tuple[str, Any], ...] = ()

    at_k = ()
    scope = " of a lesson's tables"
    sample_quantity, sample_setting = "held_out_score()", "width=0.5"

    @property
    def whose(self) -> str:
        return f" of the plot “{self.plot}”"

    @property
    def method(self) -> Method[Any]:
        return METHODS[self.plot]

    @property
    def controls(self) -> dict[str, Setting]:
        return {control.name: control for control in (*self.method.readings, *self.method.tuning, *_FIT)}

    @property
    def quantities(self) -> tuple[str, ...]:
        return (*self._cells, "fitted_width", "fitted_reg", *self.method.counts)

    @property
    def _cells(self) -> dict[str, tuple[int, str]]:
        own = self.method.table_numbers
        return _SCORES | {name: (0, name) for name in own} | {f"linear_{name}": (1, name) for name in own}

    def fit_key(self, values: Values) -> tuple[object, ...]:
        """Equal for values that give the same fit. A prior or a level only changes how it is used."""
        return self, controls.fit_choices(values), *self.method.tuned(values).values()

    def result(self, values: Values, store: Store) -> Comparison:
        """The comparison at these values of the controls. Those that give none raise `ValueError`."""
        arguments = self.method.tuned(values) | dict(self.columns)
        run = partial(self.method.run, example(self.table), controls.fit_choices(values), **arguments)
        result: Comparison = self.method.read(
            store.get(self.fit_key(values), lambda progress: run(progress=progress)), values
        )
        return result

    def unmet(self, values: Values, store: Store) -> Sequence[str]:
        try:
            self.result(values, store)
        except ValueError as error:
            return [str(error)]
        return []

    def value(self, name: str, k: int | None, values: Values, store: Store) -> float:
        result = self.result(values, store)
        if name in self.method.counts:
            return self.method.counts[name](result, values)
        if name == "fitted_reg":
            return float(result.models["kernel"].reg_)
        if name == "fitted_width":
            has_width = "b" in KERNELS[result.choices.kernel].uses
            return result.choices.width * result.cv_multiple if has_width else math.nan
        row, column = self._cells[name]
        return float(result.table[column].iloc[row])

    def written(self, name: str, value: float) -> str:
        if name in self.method.counts:
            return f"{value:.0f}"
        return self.method.score(value) if name in _SCORES else decimal(value)

    def link(self, values: Values, *, retuned: bool = False) -> str:
        """The method's own page with this table and these values, relative to any other page."""
        names = {control: tuple(map(str, np.atleast_1d(chosen))) for control, chosen in self.columns}
        every = (controls.TABLE, *self.method.columns, *self.controls.values(), controls.RETUNED)
        linked = {**values, **names, controls.TABLE.name: self.table, controls.RETUNED.name: retuned}
        return f"{self.plot}?{urlencode(write_link(every, linked), safe=',')}"

    def linked(self, values: Values) -> Mapping[str, Control]:
        """These values become the defaults, so that a link names only what differs from the step."""
        return {name: _with_default(control, values[name]) for name, control in self.controls.items()}

    @property
    def usual_sliders(self) -> tuple[str, ...]:
        return *(control.name for control in self.method.readings), "width", "reg", "seed"

    def opening(self, values: Values, before: Values | None, store: Store) -> Section:
        if not before or self.unmet(before, store):
            names = [str(name) for _, chosen in self.columns for name in np.atleast_1d(chosen)[:1]]
            return rows_scene(example(self.table), names)
        plot = self.method.plots(self.result(before, store))[0]
        return Section([plot._replace(caption=f"Before: {differences(self, before, values)}")])

    def scene(self, values: Values, step: Values, before: Values | None, store: Store) -> Section:
        """Values that give no result raise `ValueError`.

        Any fit but the step's is a second try on the held-out rows.
        """
        result, earlier = self.result(values, store), None
        result = replace(
            result, choices=replace(result.choices, retuned=self.fit_key(values) != self.fit_key(step))
        )
        if before:
            then = {**values, **{name: value for name, value in before.items() if value != step[name]}}
            # With more features, each fit is drawn along directions of its own.
            in_one_plane = len(result.split.features) == 2 or self.fit_key(then) == self.fit_key(values)
            earlier = self.result(then, store) if in_one_plane and then != values else None
        notes = [*result.notes, f"{EXAMPLES[self.table].label}: {EXAMPLES[self.table].credit}"]
        return table_scene(result, values, earlier)._replace(warnings=result.warnings, notes=notes)


@dataclass(frozen=True)
class OnPlane:
    """One of the PICTURES of two rings. It is in view from the start, and so are its controls."""

    plot: str

    controls = MappingProxyType({control.name: control for control in plane.CONTROLS})
    at_k, quantities = plane.AT_K, tuple(plane.QUANTITIES)
    scope = " of a lesson's plane"
    whose, sample_quantity, sample_setting = " of the plane", "separation(1)", "width=5"

    @property
    def usual_sliders(self) -> tuple[str, ...]:
        return tuple(control.name for control in plane.PICTURES[self.plot][1])

    def unmet(self, values: Values, store: Store) -> Sequence[str]:
        return []

    def value(self, name: str, k: int | None, values: Values, store: Store) -> float:
        if (k or 1) > plane.LAST_K:
            return math.nan
        return float(plane.QUANTITIES[name](plane.Plane(values, store), k or 1))

    def written(self, name: str, value: float) -> str:
        if name in ("separation", "kept", "line_accuracy"):
            return f"{value:.0%}"
        return f"{value:.0f}" if name == "neighbours" else number(value)

    def linked(self, values: Values) -> Mapping[str, Control]:
        return {name: _with_default(control, values[name]) for name, control in self.controls.items()}

    def opening(self, values: Values, before: Values | None, store: Store) -> Section:
        return plane.PICTURES[self.plot][0](plane.Plane(values, store), False)._replace(sentence="")

    def scene(self, values: Values, step: Values, before: Values | None, store: Store) -> Section:
        return plane.PICTURES[self.plot][0](plane.Plane(values, store), True)


Subject = OnSimulation | OnTable | OnPlane


def differences(subject: Subject, these: Values, others: Values) -> str:
    """Those of `these` values that the `others` do not share, in words."""
    changed = [c for c in subject.controls.values() if these[c.name] != others[c.name]]
    return ", ".join(f"{c.name} = {c.format(these[c.name])}" for c in changed)


def _with_default(control: Setting, value: Any) -> Control:
    if isinstance(control, Choice):
        return replace(control, options=tuple(sorted(control.options, key=lambda option: option[0] != value)))
    return replace(control, default=value)

"""A step that tries a kernel method on an example table: its controls, its fit, and the numbers it gives."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from kpca_core.kernels import KERNELS
from kpca_lab import method_controls as controls
from kpca_lab.controls import Choice, Control, Number, Switch, write_link
from kpca_lab.lessons.quantities import Quantities
from kpca_lab.method_controls import Columns
from kpca_lab.methods import Classification, Comparison, Relation, classify, predict, relate
from kpca_lab.reading import Table, example_table

_SCORES = ("training_score", "held_out_score", "linear_training_score", "linear_held_out_score")
_ALWAYS = (*_SCORES, "fitted_width", "fitted_reg")
_FIT = (
    *(controls.CV, controls.WIDTH, controls.REG, controls.KERNEL, controls.DEGREE),
    *(controls.STANDARDIZE, controls.HELD_OUT_SHARE, controls.SEED),
)
COUNTS = ("misses", "false_alarms")


@dataclass(frozen=True)
class Method:
    """`columns` are the keys by which a step names its columns. `tuning` are the arguments of `run`."""

    run: Callable[..., Comparison]
    controls: tuple[Number | Switch | Choice, ...]
    quantities: tuple[str, ...]
    columns: tuple[Columns, ...] = ()
    tuning: tuple[str, ...] = ()


# By the name that a lesson gives as its `plot`, which is also the path of the method's page.
METHODS = {
    "classes": Method(classify, (controls.CLASS, controls.PRIOR, *_FIT), (*_ALWAYS, *COUNTS)),
    "relation": Method(
        relate,
        (*_FIT, controls.LEVEL),
        (*_ALWAYS, "p_value", "linear_p_value"),
        columns=(controls.FIRST, controls.SECOND),
    ),
    "response": Method(
        predict,
        (controls.DIRECTIONS, controls.SLICES, *_FIT),
        _ALWAYS,
        columns=(controls.RESPONSE,),
        tuning=("directions", "slices"),
    ),
}


@cache
def example(name: str) -> Table:
    """A built-in table, made once."""
    return example_table(name)


@dataclass(frozen=True)
class Trial:
    """One of METHODS on one of the examples. `columns` has the names for each of the method's `columns`."""

    plot: str
    table: str
    columns: tuple[tuple[str, ...], ...] = ()

    @property
    def method(self) -> Method:
        return METHODS[self.plot]

    @property
    def controls(self) -> dict[str, Control]:
        return {control.name: control for control in self.method.controls}

    def fit_key(self, values: Mapping[str, Any]) -> tuple[object, ...]:
        """Equal for values that give the same fit. A prior or a level only changes how it is used."""
        return self, controls.fit_choices(values), *(values[name] for name in self.method.tuning)

    def result(self, values: Mapping[str, Any], quantities: Quantities) -> Comparison:
        """The comparison at these values of the controls. Those that give none raise `ValueError`."""
        arguments = {name: values[name] for name in self.method.tuning} | {
            control.name: names[0] if control is controls.RESPONSE else names
            for control, names in zip(self.method.columns, self.columns, strict=True)
        }
        run = partial(self.method.run, example(self.table), controls.fit_choices(values), **arguments)
        result: Comparison = quantities.keep(self.fit_key(values), lambda progress: run(progress=progress))
        if isinstance(result, Relation):
            return result.at_level(values[controls.LEVEL.name])
        if isinstance(result, Classification):
            name, percent = chosen_class(result, values), values[controls.PRIOR.name]
            return result.with_priors({name: percent / 100} if percent else None)
        return result

    def value(self, name: str, values: Mapping[str, Any], quantities: Quantities) -> float:
        """One of the method's `quantities`. It is NaN if it does not exist at these values."""
        try:
            result = self.result(values, quantities)
        except ValueError:
            return math.nan
        if isinstance(result, Classification) and name in COUNTS:
            return mistakes(result, chosen_class(result, values))[COUNTS.index(name)]
        model = result.models["kernel"]
        if name == "fitted_reg":
            return float(model.reg_)
        if name == "fitted_width":
            if "b" not in KERNELS[result.choices.kernel].uses:
                return math.nan
            return result.choices.width * result.cv_multiple
        column = name.removeprefix("linear_").removesuffix("_score")
        return float(result.table[column].iloc[int(name.startswith("linear_"))])

    def link(self, values: Mapping[str, Any], *, retuned: bool = False) -> str:
        """The method's own page with this table and these values, relative to any other page."""
        names = list(example(self.table).frame)
        numbers = {
            control.name: tuple(names.index(name) + 1 for name in chosen)
            for control, chosen in zip(self.method.columns, self.columns, strict=True)
        }
        every = (controls.TABLE, *self.method.columns, *self.method.controls, controls.RETUNED)
        linked = {**values, **numbers, controls.TABLE.name: self.table, controls.RETUNED.name: retuned}
        return f"{self.plot}?{urlencode(write_link(every, linked), safe=',')}"

    def controls_from(self, values: Mapping[str, Any]) -> dict[str, Control]:
        """The controls with these values as their defaults, so that a link names only what differs."""
        return {
            control.name: _with_default(control, values[control.name]) for control in self.method.controls
        }


def _with_default(control: Number | Switch | Choice, value: Any) -> Control:
    if isinstance(control, Choice):
        return replace(control, options=tuple(sorted(control.options, key=lambda option: option[0] != value)))
    return replace(control, default=value)


def chosen_class(result: Classification, values: Mapping[str, Any]) -> str:
    """The class whose prior the controls set."""
    number, count = int(values[controls.CLASS.name]), len(result.shares)
    if number > count:
        raise ValueError(f"class must be from 1 to {count} for this table")
    return result.classes[number - 1]


def mistakes(result: Classification, name: str) -> tuple[int, int]:
    """Of the held-out rows, how many of this class KFDA misses, and how many others it gives to it."""
    counts, place = result.confusion("kernel").to_numpy(), result.classes.index(name)
    return int(counts[place].sum() - counts[place, place]), int(counts[:, place].sum() - counts[place, place])

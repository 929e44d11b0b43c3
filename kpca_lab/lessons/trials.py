"""A step that tries a kernel method on an example table: its controls, its fit, and the numbers it gives."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from kpca_core.kernels import KERNELS
from kpca_lab.analysis import controls
from kpca_lab.controls import Choice, Control, Setting
from kpca_lab.controls.links import write_link
from kpca_lab.methods import Comparison
from kpca_lab.reading import Table, example_table
from kpca_lab.simulation.store import Store
from kpca_lab.topics.comparison import Method, methods

_SCORES = ("training_score", "held_out_score", "linear_training_score", "linear_held_out_score")
_ALWAYS = (*_SCORES, "fitted_width", "fitted_reg")
_FIT: tuple[Setting, ...] = (
    *(controls.CV, controls.WIDTH, controls.REG, controls.KERNEL),
    *controls.SHAPES.values(),
    *(controls.STANDARDIZE, controls.HELD_OUT_SHARE, controls.SEED),
)
# By the name that a lesson gives as its `plot`, which is also the path of the method's page.
METHODS = methods()


@cache
def example(name: str) -> Table:
    """A built-in table, made once."""
    return example_table(name)


@dataclass(frozen=True)
class Trial:
    """One of METHODS on one of the examples. `columns` has the name or names for each of the method's."""

    plot: str
    table: str
    columns: tuple[tuple[str, Any], ...] = ()

    @property
    def method(self) -> Method[Any]:
        return METHODS[self.plot]

    @property
    def controls(self) -> dict[str, Setting]:
        return {control.name: control for control in (*self.method.readings, *self.method.tuning, *_FIT)}

    @property
    def quantities(self) -> tuple[str, ...]:
        """The numbers that a step can quote."""
        of_both = (f"{kind}{name}" for name in self.method.table_numbers for kind in ("", "linear_"))
        return (*_ALWAYS, *self.method.counts, *of_both)

    def fit_key(self, values: Mapping[str, Any]) -> tuple[object, ...]:
        """Equal for values that give the same fit. A prior or a level only changes how it is used."""
        return self, controls.fit_choices(values), *self.method.tuned(values).values()

    def result(self, values: Mapping[str, Any], store: Store) -> Comparison:
        """The comparison at these values of the controls. Those that give none raise `ValueError`."""
        arguments = self.method.tuned(values) | dict(self.columns)
        run = partial(self.method.run, example(self.table), controls.fit_choices(values), **arguments)
        result: Comparison = self.method.read(
            store.get(self.fit_key(values), lambda progress: run(progress=progress)), values
        )
        return result

    def value(self, name: str, values: Mapping[str, Any], store: Store) -> float:
        """One of the method's `quantities`. It is NaN if it does not exist at these values."""
        try:
            result = self.result(values, store)
        except ValueError:
            return math.nan
        if name in self.method.counts:
            return self.method.counts[name](result, values)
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
            control: tuple(
                names.index(name) + 1 for name in ([chosen] if isinstance(chosen, str) else chosen)
            )
            for control, chosen in self.columns
        }
        every = (controls.TABLE, *self.method.columns, *self.controls.values(), controls.RETUNED)
        linked = {**values, **numbers, controls.TABLE.name: self.table, controls.RETUNED.name: retuned}
        return f"{self.plot}?{urlencode(write_link(every, linked), safe=',')}"

    def controls_from(self, values: Mapping[str, Any]) -> dict[str, Control]:
        """The controls with these values as their defaults, so that a link names only what differs."""
        return {
            control.name: _with_default(control, values[control.name]) for control in self.controls.values()
        }


def _with_default(control: Setting, value: Any) -> Control:
    if isinstance(control, Choice):
        return replace(control, options=tuple(sorted(control.options, key=lambda option: option[0] != value)))
    return replace(control, default=value)

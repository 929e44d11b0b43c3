"""Kernels and densities as people meet them: by name, with the numbers that shape them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from kpca_core._utils import checks
from kpca_core._utils.messages import ArgumentError

T = TypeVar("T")


@dataclass(frozen=True)
class Parameter:
    """A positive number, which is a keyword, a flag, a query parameter and a slider, all called `name`.

    Sliders and links go from `low` to `high`. Python and the command line go further.
    """

    name: str
    symbol: str
    label: str
    help: str
    low: float
    high: float
    default: float
    whole: bool = False


@dataclass(frozen=True)
class Named(Generic[T]):
    """`build` takes the `parameters` as keywords."""

    name: str
    label: str
    formula: str
    parameters: tuple[Parameter, ...]
    build: Callable[..., T]

    @property
    def uses(self) -> tuple[str, ...]:
        """The names of the parameters."""
        return tuple(parameter.name for parameter in self.parameters)


N = TypeVar("N", bound=Named)  # type: ignore[type-arg]


def parameters_of(family: Iterable[N]) -> dict[str, Parameter]:
    """Every parameter that any of these has, by name."""
    return {parameter.name: parameter for named in family for parameter in named.parameters}


def look_up(
    what: str, name: str, family: Mapping[str, N], given: Mapping[str, float]
) -> tuple[N, dict[str, float]]:
    """One of a family, and its own parameters' values. Those of its relatives are checked, and left out."""
    if name not in family:
        raise ArgumentError(what, f"must be one of {', '.join(family)}; got {name!r}")
    known, values = parameters_of(family.values()), {}
    for key, value in given.items():
        if key not in known:
            raise ArgumentError(key, f"is no parameter of a {what}: they are {', '.join(known)}")
        values[key] = (checks.whole if known[key].whole else checks.positive)(key, value)
    return family[name], {own.name: values.get(own.name, own.default) for own in family[name].parameters}

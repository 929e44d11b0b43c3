"""Checks of arguments, of sizes, and of the parameters of a kernel or density that is given by name."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kpca_core.common.arrays import Matrix
from kpca_core.common.messages import ArgumentError

MAX_POINTS = 2_000_000
MAX_ENTRIES = 200_000_000  # points times dimensions
MAX_COMPONENTS = 10_000
MAX_MAGNITUDE = 1e100  # of a coordinate or a scale; its reciprocal is the least scale

T = TypeVar("T")


def real(name: str, value: object) -> float:
    """A finite number."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise ArgumentError(name, f"must be a number, got {value!r}")
    if not -math.inf < value < math.inf:  # type: ignore[operator]
        raise ArgumentError(name, f"must be finite, got {value}")
    if abs(value) > MAX_MAGNITUDE:  # type: ignore[operator]
        raise ArgumentError(name, f"must be at most {MAX_MAGNITUDE:g} in size")
    return float(value)


def positive(name: str, value: object) -> float:
    """A number above zero, whose square and reciprocal float64 can hold."""
    number = real(name, value)
    if number <= 0:
        raise ArgumentError(name, f"must be positive, got {number:g}")
    if number < 1 / MAX_MAGNITUDE:
        raise ArgumentError(name, f"must be at least {1 / MAX_MAGNITUDE:g}, got {number:g}")
    return number


def probability(name: str, value: object) -> float:
    """A number strictly between 0 and 1."""
    number = real(name, value)
    if not 0 < number < 1:
        raise ArgumentError(name, f"must lie strictly between 0 and 1, got {number:g}")
    return number


def whole(name: str, value: object, least: int = 1, most: int | None = None) -> int:
    """An integer within limits. A float such as 1e6 counts when it is whole."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise ArgumentError(name, f"must be a whole number, got {value!r}")
    number = int(value)
    if number < least:
        raise ArgumentError(name, f"must be at least {least:,}, got {number:,}")
    if most is not None and number > most:
        raise ArgumentError(name, f"is limited to {most:,}, got {number:,}")
    return number


def flag(name: str, value: object) -> bool:
    """True or False, and nothing that merely behaves like one."""
    if not isinstance(value, bool | np.bool_):
        raise ArgumentError(name, f"must be True or False, got {value!r}")
    return bool(value)


def instance(name: str, value: object, kind: type[T], example: str) -> T:
    """An object of the given class."""
    if not isinstance(value, kind):
        raise ArgumentError(name, f"must be a {kind.__name__} such as {example}, got {value!r:.60}")
    return value


def size(name: str, count: int, dimension: int) -> None:
    """Refuse a set of points past the limits."""
    if count > MAX_POINTS:
        raise ArgumentError(name, f"is limited to {MAX_POINTS:,} points, got {count:,}")
    if count * dimension > MAX_ENTRIES:
        raise ArgumentError(name, f"is limited to {MAX_ENTRIES:,} numbers, got {count:,} × {dimension:,}")


def dense(name: str, value: ArrayLike) -> NDArray[Any]:
    """An array of one or two dimensions."""
    if isinstance(value, range):
        size(name, len(value), 1)
    if np.ma.isMaskedArray(value) and np.ma.is_masked(value):
        raise ArgumentError(name, "has masked entries: drop or fill them first")
    try:
        raw = np.asarray(value)
    except ValueError as error:
        raise ArgumentError(name, "must have the same number of coordinates in every row") from error
    if raw.ndim not in (1, 2):
        raise ArgumentError(name, f"must be a dense array of shape (m,) or (m, d), got shape {raw.shape}")
    return raw


def points(name: str, value: ArrayLike, dimension: int | None = None) -> Matrix:
    """Finite points as a float64 array of shape (m, d). The input is never written to."""
    raw = dense(name, value)
    if raw.size == 0:
        raise ArgumentError(name, "is empty")
    if raw.ndim == 1:
        raw = raw[:, None]
    size(name, *raw.shape)
    if dimension is not None and raw.shape[1] != dimension:
        raise ArgumentError(name, f"has dimension {raw.shape[1]}, but the sample has dimension {dimension}")
    if raw.dtype.kind not in "biufO":
        raise ArgumentError(name, f"must hold real numbers, got {raw.dtype}")
    try:
        array = np.ascontiguousarray(raw, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ArgumentError(name, f"must hold real numbers, with none missing: {error}") from error
    if not -MAX_MAGNITUDE <= array.min() <= array.max() <= MAX_MAGNITUDE:
        row, column = np.argwhere(~(np.abs(array) <= MAX_MAGNITUDE))[0]
        found = "NaN" if np.isnan(array[row, column]) else f"{array[row, column]:g}"
        raise ArgumentError(
            name, f"must be finite and at most {MAX_MAGNITUDE:g} in size, but row {row} holds {found}"
        )
    return array


def components(value: int) -> int:
    """The argument `n_components`."""
    return whole("n_components", value, most=MAX_COMPONENTS)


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
        values[key] = (whole if known[key].whole else positive)(key, value)
    return family[name], {own.name: values.get(own.name, own.default) for own in family[name].parameters}

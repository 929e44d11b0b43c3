"""A model as a file: a zip archive of model.json and .npy arrays. See docs/reference/models.md."""

import io
import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import asdict
from os import PathLike
from typing import Any, Literal

import numpy as np
import pydantic

from kpca_core import FunctionKernel, Kernel, MatrixKernel, __version__
from kpca_core.canonical.views import Projection
from kpca_core.common import InputError, checks
from kpca_core.kernels.sparse import SparseKernel
from kpca_core.uses import Subspace, Watch
from kpca_core.uses.subspace import Mahalanobis
from kpca_lab.export import strict_json
from kpca_lab.methods.comparison import Variates
from kpca_lab.reading import ReadOptions
from kpca_lab.reading.files import file_content
from kpca_lab.reading.further import CONVENTIONS, Expected
from kpca_lab.reading.limits import LIMITS, Limits, open_zip, unzip
from kpca_lab.reading.options import LAYOUT
from kpca_lab.text import quoted
from kpca_lab.uses.model import Inputs, Model

FORMAT, VERSION = "kpca-lab model", 2
_DESCRIPTION = "model.json"
_NOT_NUMBERS = (FunctionKernel, MatrixKernel, SparseKernel)
_OF_PROJECTION = ("origin", "anchors", "coefficients", "offset")
Arrays = Callable[..., Any]  # From a name and a shape, in which None is any length: that array.


class _Record(pydantic.BaseModel):
    """A key with a default is new in version 2."""

    model_config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False)


class _Components(_Record):
    kernel: dict[str, Any]
    k: pydantic.NonNegativeInt
    mean_squared: float
    rounding: pydantic.NonNegativeFloat
    distance: bool = False


class _Limit(_Record):
    false_alarms: float
    hotelling: bool
    mahalanobis: bool = False


class _Output(_Record):
    name: str
    kernel: dict[str, Any]
    start: pydantic.NonNegativeInt
    gives: Literal["variates", "prediction", "class"]
    classes: list[str]


class _Description(_Record):
    format: str
    version: int
    written_by: str
    kind: str
    about: dict[str, Any]
    reading: dict[str, Any]
    columns: list[str] = pydantic.Field(min_length=1)
    categories: dict[str, list[str]]
    id: str | None
    carried: list[str]
    constants: dict[str, float | str]
    unnamed_columns: int
    decimal: str | None
    components: _Components | None
    limit: _Limit | None
    outputs: list[_Output]
    ranges: dict[str, tuple[float, float]] = {}
    names: list[str] = []
    conventions: dict[str, Any] = {}


def model_bytes(model: Model) -> bytes:
    """The content of a `model`'s file. It has training rows in it."""
    inputs, subspace, watch = model.inputs, model.subspace, model.watch
    arrays: dict[str, Any] = {name: getattr(inputs, name) for name in ("shift", "scale", "spread")}

    def kept(prefix: str, value: object, *names: str) -> None:
        arrays.update({f"{prefix}.{name}": getattr(value, name) for name in names})

    def projecting(prefix: str, projection: Projection) -> dict[str, Any]:
        kept(prefix, projection, *_OF_PROJECTION)
        return _kernel_record(projection.kernel)

    components = limit = None
    if subspace:
        kept("components", subspace, "eigenvalues", "mean", "examples")
        numbers = {"k": model.k, "mean_squared": subspace.mean_squared, "rounding": subspace.rounding}
        if subspace.distance:
            kept("distance", subspace.distance, "mean", "whitening")
            numbers["distance"] = True
        components = _Components(kernel=projecting("components", subspace.projection), **numbers)  # type: ignore[arg-type]
    if watch:
        has_distances = watch.distances is not None
        kept("limit", watch, "residuals", "t_squared", *(["distances"] if has_distances else []))
        limit = _Limit(false_alarms=watch.false_alarms, hotelling=watch.hotelling, mahalanobis=has_distances)
    outputs = []
    for each in model.outputs:
        gives: Any = "variates" if each.weights is None else "class" if each.classes else "prediction"
        kept(each.name, each, *() if each.weights is None else ("weights", "constants"))
        kernel = projecting(each.name, each.projection)
        outputs.append(
            _Output(name=each.name, kernel=kernel, start=each.start, gives=gives, classes=list(each.classes))
        )
    description = _Description(
        format=FORMAT,
        version=VERSION,
        written_by=f"Kernel PCA Lab {__version__}",
        kind=model.kind,
        about=dict(model.about),
        reading={name: getattr(inputs.layout, name) for name in LAYOUT},
        columns=list(inputs.expected.features),
        categories={name: list(levels) for name, levels in inputs.levels.items()},
        id=inputs.expected.id,
        carried=list(inputs.carried),
        constants=dict(inputs.constants),
        unnamed_columns=inputs.expected.width,
        decimal=inputs.expected.conventions.decimal,
        conventions={name: getattr(inputs.expected.conventions, name) for name in CONVENTIONS},
        names=list(inputs.expected.names),
        ranges={name: (low, high) for name, (low, high) in inputs.ranges.items()},
        components=components,
        limit=limit,
        outputs=outputs,
    )
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:  # Undated, so one fit gives one file.
        archive.writestr(zipfile.ZipInfo(_DESCRIPTION), strict_json(description.model_dump()))
        for name, array in arrays.items():
            np.save(member := io.BytesIO(), np.ascontiguousarray(array, dtype="<f8"), allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue())
    return packed.getvalue()


def _kernel_classes(base: type = Kernel) -> dict[str, type]:
    """Our own kernels whose fields are numbers, by their classes' names. Pickles already hold those fixed."""
    found: dict[str, type] = {}
    kinds: list[type] = base.__subclasses__()
    for kind in kinds:
        is_ours = kind.__module__.startswith("kpca_core.kernels.") and kind not in _NOT_NUMBERS
        found |= _kernel_classes(kind) | ({kind.__name__.lstrip("_"): kind} if is_ours else {})
    return found


def _kernel_record(kernel: Any) -> dict[str, Any]:
    if (name := type(kernel).__name__.lstrip("_")) not in _kernel_classes():
        raise InputError("unsaved_kernel", f"a model file cannot hold a {name}")
    return {"name": name} | {key: np.asarray(value).tolist() for key, value in asdict(kernel).items()}


def load_model(path: str | PathLike[str]) -> Model:
    """The model in the file at `path`. Nothing in it is run. Every failure is a `ValueError` of one line."""
    return read_model(file_content(path, LIMITS))


def is_model(content: bytes) -> bool:
    """Whether a file starts as a model does."""
    return content.startswith(b"PK") and content[30:].startswith(_DESCRIPTION.encode())


def read_model(content: bytes, limits: Limits = LIMITS) -> Model:
    """The model in a file's `content`, which may unpack to no more than the `limits`."""
    if not content.startswith(b"PK"):
        raise InputError(
            "not_a_model",
            "This is not a model file. Those come from a page's download, or a command (--save).",
        )
    try:
        archive = open_zip(content, limits)
        record = json.loads(unzip(archive, _DESCRIPTION)) if _DESCRIPTION in archive.namelist() else {}
        if record.get("format") != FORMAT:
            raise InputError("not_a_model", f"This is not a model file: it has no {_DESCRIPTION} of ours.")
        if checks.whole("version", record["version"]) > VERSION:
            words = (
                f"The model is of format version {record['version']}, and this release reads up to {VERSION}"
            )
            raise InputError("newer_model", f"{words}: it needs a newer Kernel PCA Lab.")

        def array(name: str, *shape: int | None) -> Any:
            found = np.lib.format.read_array(io.BytesIO(unzip(archive, f"{name}.npy")), allow_pickle=False)
            fits = found.ndim == len(shape) and all(
                n in (None, size) for n, size in zip(shape, found.shape, strict=False)
            )
            if not (fits and found.dtype.kind == "f" and np.isfinite(found).all()):
                raise ValueError(f"{name} has the wrong shape, or values that are no numbers")
            return found.astype(np.float64)

        return _model(_Description(**record), array)
    except Exception as error:  # Archives, JSON and arrays fail in many ways.
        if isinstance(error, InputError) and error.kind in ("not_a_model", "newer_model", "limit"):
            raise
        first = error.errors()[0] if isinstance(error, pydantic.ValidationError) else None
        cause = (
            f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            if first
            else str(error) or type(error).__name__
        )
        raise InputError(
            "damaged_model", f"The model is truncated or damaged: {quoted(cause, 120)}."
        ) from error


def _model(record: _Description, array: Arrays) -> Model:
    layout, conventions = (
        pydantic.TypeAdapter(ReadOptions).validate_python(given, extra="forbid")
        for given in (record.reading, {"decimal": record.decimal} | record.conventions)
    )
    names = tuple(record.names or dict.fromkeys([*record.columns, *record.carried, *record.constants]))
    expected = Expected(
        tuple(record.columns), tuple(record.categories), record.id, record.unnamed_columns, conventions, names
    )
    width = sum(len(record.categories.get(name, [name])) for name in record.columns)
    shift, scale, spread = (array(name, width) for name in ("shift", "scale", "spread"))
    known = tuple(record.carried), record.constants, record.ranges
    inputs = Inputs(layout, expected, record.categories, shift, scale, spread, *known)
    subspace, watch, outputs, positive = None, None, [], [scale, spread]
    if own := record.components:
        projection = _projection("components", own.kernel, array, width)
        values, mean = (
            array("components.eigenvalues", len(projection.offset)),
            array("components.mean", len(projection.anchors)),
        )
        examples = array("components.examples", None, width)
        distance = None
        if own.distance:
            distance = Mahalanobis(array("distance.mean", width), array("distance.whitening", width, width))
        subspace = Subspace(projection, values, mean, own.mean_squared, own.rounding, examples, distance)
        positive += [values, np.array([len(values) + 1 - own.k, len(examples)])]
    if record.limit:
        residuals = np.sort(array("limit.residuals", None))
        squares = np.sort(array("limit.t_squared", len(residuals)))
        distances = np.sort(array("limit.distances", len(residuals))) if record.limit.mahalanobis else None
        watch = Watch(residuals, squares, record.limit.false_alarms, record.limit.hotelling, distances)
        positive.append(np.array([watch.rank, bool(subspace and (distances is None or subspace.distance))]))
    for each in record.outputs:
        projection, weights, constants = _projection(each.name, each.kernel, array, None), None, None
        if each.gives != "variates":
            constants = array(f"{each.name}.constants", len(each.classes) or 1)
            weights = array(f"{each.name}.weights", len(projection.offset), len(constants))
        outputs.append(Variates(each.name, projection, each.start, weights, constants, tuple(each.classes)))
        positive.append(np.array([width + 1 - each.start - len(projection.origin)]))
    if not (subspace or outputs) or np.concatenate(positive).min() <= 0:
        raise ValueError("its parts do not fit together")
    return Model(record.kind, inputs, subspace, own.k if own else 0, watch, tuple(outputs), record.about)


def _projection(prefix: str, record: Mapping[str, Any], array: Arrays, width: int | None) -> Projection:
    origin, offset = array(f"{prefix}.origin", width), array(f"{prefix}.offset", None)
    anchors = array(f"{prefix}.anchors", None, len(origin))
    given = {
        key: np.array(value) if key == "origin" else value for key, value in record.items() if key != "name"
    }
    coefficients = array(f"{prefix}.coefficients", len(anchors), len(offset))
    projection = Projection(_kernel_classes()[record["name"]](**given), origin, anchors, coefficients, offset)
    projection(anchors[:1] + origin)  # A kernel that does not suit the anchors fails here.
    return projection

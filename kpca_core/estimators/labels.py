"""Class labels of any kind, and their priors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from kpca_core.common import Indices, Vector, checks


def checked_labels(y: Any) -> NDArray[Any]:
    """One label a row, with none missing."""
    if isinstance(y, list | tuple) and len({type(label) for label in y}) > 1:
        as_given = np.array(y, dtype=object)  # NumPy would turn 1 and "a" into "1" and "a"
        y = as_given if any(isinstance(label, str) for label in y) else y
    if np.ma.is_masked(y):
        raise ValueError("y has masked entries: drop those rows first")
    labels: NDArray[Any] = np.asarray(y)
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    unusable = pd.isna(labels) | (np.isinf(labels) if labels.dtype.kind == "f" else False)
    if unusable.any():
        row = int(unusable.argmax())
        raise ValueError(f"y must have a label in every row, but row {row} holds NaN, None or infinity")
    return labels


def numbered_classes(labels: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """The distinct labels in order, and each row's place among them."""
    if labels.dtype.kind == "O":
        try:
            numbers, classes = pd.factorize(labels, sort=True)
        except TypeError:  # They have no order, so they keep the one in which they come.
            numbers, classes = pd.factorize(labels)
    else:
        classes, numbers = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y has only one class, {classes[0]!s:.60}, so there is nothing to separate")
    fractions = (isinstance(label, float | np.floating) and label % 1 for label in classes)
    if 2 * len(classes) > len(labels) and any(fractions):
        raise ValueError(
            f"Unknown label type: y looks continuous, with {len(classes):,} values in {len(labels):,} rows. "
            "KernelSIR is the method for a response"
        )
    return classes, numbers


def checked_priors(priors: Any, classes: NDArray[Any]) -> Vector:
    """Weights for the classes, in their order or by label, scaled to sum to 1."""
    if isinstance(priors, Mapping | pd.Series):
        priors = dict(priors)
        if set(priors) != set(classes.tolist()):
            raise ValueError(f"priors must name each class once: {classes.tolist()!s:.200}")
        priors = [priors[label] for label in classes.tolist()]
    weights = checks.points("priors", priors)
    if weights.shape != (len(classes), 1):
        raise ValueError(
            f"priors must have one number for each of the {len(classes)} classes, got {weights.size}"
        )
    if weights.min() < 0 or not weights.any():
        raise ValueError("priors must not be negative, nor all zero")
    shares: Vector = weights[:, 0] / weights.sum()
    return shares


def accuracy(chosen: NDArray[Any], labels: NDArray[Any], sample_weight: Any) -> float:
    """The weighted share of the labels that are matched."""
    if "".join(sorted(chosen.dtype.kind + labels.dtype.kind)) in ("Ub", "Ui", "Uu", "Uf"):
        raise ValueError(
            "y must hold labels of the kind that fit was given: one is text, and the other numbers"
        )
    weights = (
        np.ones((len(labels), 1)) if sample_weight is None else checks.points("sample_weight", sample_weight)
    )
    if weights.shape != (len(labels), 1) or weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight must have a weight for each row, none negative, and not all zero")
    return float(np.average(chosen.astype(object) == labels.astype(object), weights=weights[:, 0]))

"""The numbers that a lesson can draw on, each computed by the core."""

import math

import pandas as pd

from kpca_core.guarantees.records import ON_RESIDUALS
from kpca_core.study import COLUMNS
from kpca_lab.simulation.description import Simulation
from kpca_lab.simulation.store import Store, too_large_for_plain
from kpca_lab.topics.spectrum import eigenvalue_ratio, parting_k
from kpca_lab.topics.tail import largest_aligned_m

_BOUNDS = tuple(bound.name for bound in ON_RESIDUALS if bound.ours)
_TERMS = ("complexity_term", "confidence_term")
AT_K = (*COLUMNS, *_BOUNDS, *_TERMS, "ratio", "beyond_sample", "rounding_error")
WITHOUT_K = ("parting_k",)


def value(name: str, k: int | None, settings: Simulation, store: Store) -> float:
    """One number. It is NaN if it is unresolved, or does not exist at these settings."""
    study = store.study(settings)
    table = study.table
    source: pd.DataFrame | None = table
    if name == "parting_k":
        return parting_k(table) or math.nan
    if name == "ratio":
        source = table.assign(ratio=eigenvalue_ratio(table))
    elif name in _BOUNDS:
        source = store.bounds(settings, study)
    elif name in _TERMS and study.premises.theorems_apply:
        source = store.terms(settings, study)
    elif name == "beyond_sample" and not settings.centered and settings.m <= largest_aligned_m(settings):
        source = store.alignment(settings, study).table
    elif name == "rounding_error" and not settings.centered and not too_large_for_plain(settings):
        plain, _ = store.plain(settings, study)
        source = table.assign(rounding_error=(table["gram_eigenvalue"].rdiv(plain) - 1).abs())
    if source is None or name not in source:
        return math.nan
    return float(source[name].to_dict().get(k, math.nan))

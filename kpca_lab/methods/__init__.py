"""KFDA, KCCA and KSIR on a table, each beside its linear method, and judged on held-out rows."""

from inspect import Signature, signature
from typing import Any

from kpca_lab.analysis.choices import OF_METHODS, Choices
from kpca_lab.methods.classes import Classification, classify
from kpca_lab.methods.comparison import Comparison
from kpca_lab.methods.relation import Relation, relate
from kpca_lab.methods.response import Prediction, predict

__all__ = [
    "Classification",
    "Comparison",
    "FitChoices",
    "Prediction",
    "Relation",
    "classify",
    "predict",
    "relate",
]


class FitChoices(Choices):
    """A released name for `Choices`. It takes the same `named` arguments, but `values` in another order."""

    __signature__ = Signature([signature(Choices).parameters[name] for name in OF_METHODS])

    def __init__(self, *values: Any, **named: Any) -> None:
        super().__init__(**dict(zip(OF_METHODS[: len(values)], values, strict=True)), **named)

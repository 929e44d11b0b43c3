"""KFDA, KCCA and KSIR on a table, each beside its linear method, and judged on held-out rows."""

from kpca_lab.methods.classes import Classification, classify
from kpca_lab.methods.comparison import Comparison
from kpca_lab.methods.relation import Relation, relate
from kpca_lab.methods.response import Prediction, predict

__all__ = ["Classification", "Comparison", "Prediction", "Relation", "classify", "predict", "relate"]

"""The one pipeline: `analyze` and `simulate`, their table, their notes and their replicates."""

from kpca_core.study.pipeline import COLUMNS, Study, analyze, simulate
from kpca_core.study.premises import Premises

__all__ = ["COLUMNS"]

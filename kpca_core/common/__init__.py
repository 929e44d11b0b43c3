"""What the core and the lab share. Users meet five of these names, in results and in errors."""

from kpca_core.common import checks
from kpca_core.common.arrays import EPS, TINY, Estimate, Indices, Matrix, Vector, blocks, padded, sums_after
from kpca_core.common.groups import group_means, group_weights, numbered_groups, one_of_each, shuffled_groups
from kpca_core.common.messages import ArgumentError, InputError, Note, notebook_html, spans
from kpca_core.common.work import Progress, checked_progress, during, in_order, one_thread, silent

__all__ = ["ArgumentError", "Estimate", "InputError", "Note", "Progress"]

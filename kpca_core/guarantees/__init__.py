"""Bounds sharper than the paper's, one function each. docs/explanation/guarantees.md has their proofs.

Entry k − 1 of a result is for k axes. Each bound holds for all its entries at once with probability 1 − δ,
provided that their number K was chosen beforehand. Numerical error only ever loosens a bound.
"""

from kpca_core.guarantees.held_out import bet, held_out_bound, residual_range
from kpca_core.guarantees.records import GUARANTEES
from kpca_core.guarantees.split import split_bound
from kpca_core.guarantees.training import (
    eigenvalue_lower,
    eigenvalue_upper,
    process_tail_lower,
    refined_bound,
)

__all__ = [
    "GUARANTEES",
    "bet",
    "eigenvalue_lower",
    "eigenvalue_upper",
    "held_out_bound",
    "process_tail_lower",
    "refined_bound",
    "residual_range",
    "split_bound",
]

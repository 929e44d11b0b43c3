"""Questions about a sample whose density is unknown."""

from kpca_core.diagnostics.bandwidth import bandwidth_scan, kernel_regime, mean_share
from kpca_core.diagnostics.dependence import order_dependence, shared_rows
from kpca_core.diagnostics.folds import learning_curve
from kpca_core.diagnostics.stability import subspace_stability
from kpca_core.diagnostics.tail import decay_exponents, effective_dimension, nested_spectra
from kpca_core.diagnostics.verdict import Verdict, fewest_components

__all__ = [
    "Verdict",
    "bandwidth_scan",
    "decay_exponents",
    "effective_dimension",
    "fewest_components",
    "kernel_regime",
    "mean_share",
    "nested_spectra",
    "order_dependence",
    "shared_rows",
    "subspace_stability",
]

"""The solvers behind scikit-learn's interface. Importing this, unlike `kpca_core`, loads scikit-learn."""

import sys

from kpca_core.canonical.search import Search
from kpca_core.estimators.cca import KernelCCA
from kpca_core.estimators.fda import KernelFDA
from kpca_core.estimators.features import KernelFeatures
from kpca_core.estimators.novelty import KernelNovelty
from kpca_core.estimators.pca import KernelPCA
from kpca_core.estimators.sir import KernelSIR

__all__ = ["KernelCCA", "KernelFDA", "KernelFeatures", "KernelNovelty", "KernelPCA", "KernelSIR", "Search"]

# Pickles of the first two releases name these modules. This package is always the first that they load.
_MOVED = {
    "estimate": "common.arrays",
    "_utils.estimate": "common.arrays",
    "mercer": "solvers.mercer",
    "kernels.growing": "kernels.unbounded",
    "kernels.cosine": "kernels.angular",
    "kernels.network": "kernels.angular",
}
sys.modules.update({f"kpca_core.{old}": sys.modules[f"kpca_core.{new}"] for old, new in _MOVED.items()})

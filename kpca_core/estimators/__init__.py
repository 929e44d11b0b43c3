"""The solvers behind scikit-learn's interface. Importing this, unlike `kpca_core`, loads scikit-learn."""

from kpca_core.canonical.search import Search
from kpca_core.estimators.cca import KernelCCA
from kpca_core.estimators.fda import KernelFDA
from kpca_core.estimators.features import KernelFeatures
from kpca_core.estimators.novelty import KernelNovelty
from kpca_core.estimators.pca import KernelPCA
from kpca_core.estimators.sir import KernelSIR

__all__ = ["KernelCCA", "KernelFDA", "KernelFeatures", "KernelNovelty", "KernelPCA", "KernelSIR", "Search"]

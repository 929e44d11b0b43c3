"""The solvers behind scikit-learn's interface. Importing this, unlike `kpca_core`, loads scikit-learn."""

from kpca_core.estimators.features import KernelFeatures
from kpca_core.estimators.pca import KernelPCA

__all__ = ["KernelFeatures", "KernelPCA"]

"""The mathematics of Kernel PCA Lab: arrays in, results out."""

from kpca_core.definiteness import NotPositiveDefiniteError
from kpca_core.densities import Density, NormalDensity
from kpca_core.kernels import GaussianKernel, Kernel
from kpca_core.solvers import Spectrum, gram_spectrum, plain_eigenvalues
from kpca_core.study import Premises, Study, analyze, simulate

__version__ = "0.1.0"

__all__ = [
    "Density",
    "GaussianKernel",
    "Kernel",
    "NormalDensity",
    "NotPositiveDefiniteError",
    "Premises",
    "Spectrum",
    "Study",
    "analyze",
    "gram_spectrum",
    "plain_eigenvalues",
    "simulate",
]

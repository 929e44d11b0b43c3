"""The mathematics of Kernel PCA Lab: arrays in, results out."""

from kpca_core.densities import (
    Density,
    EmpiricalDensity,
    MixtureDensity,
    NormalDensity,
    SphereDensity,
    StudentDensity,
    UniformDensity,
    named_density,
)
from kpca_core.diagnostics.tail import estimate_tail
from kpca_core.forecast import forecast_spectrum
from kpca_core.kernels import (
    ArcCosineKernel,
    BrownianKernel,
    CosineKernel,
    FunctionKernel,
    GaussianKernel,
    Kernel,
    LaplacianKernel,
    LinearKernel,
    Matern32Kernel,
    Matern52Kernel,
    MatrixKernel,
    NeuralTangentKernel,
    PeriodicKernel,
    PolynomialKernel,
    WindowKernel,
    named_kernel,
)
from kpca_core.kernels.definiteness import NotPositiveDefiniteError
from kpca_core.process import process_scores, process_spectrum
from kpca_core.solvers import Spectrum, gram_spectrum, plain_eigenvalues
from kpca_core.spreading import typical_spectrum
from kpca_core.study import Premises, Study, analyze, simulate
from kpca_core.study.replicates import Replicates, replicate

__version__ = "0.1.0"

__all__ = [
    "ArcCosineKernel",
    "BrownianKernel",
    "CosineKernel",
    "Density",
    "EmpiricalDensity",
    "FunctionKernel",
    "GaussianKernel",
    "Kernel",
    "LaplacianKernel",
    "LinearKernel",
    "Matern32Kernel",
    "Matern52Kernel",
    "MatrixKernel",
    "MixtureDensity",
    "NeuralTangentKernel",
    "NormalDensity",
    "NotPositiveDefiniteError",
    "PeriodicKernel",
    "PolynomialKernel",
    "Premises",
    "Replicates",
    "Spectrum",
    "SphereDensity",
    "StudentDensity",
    "Study",
    "UniformDensity",
    "WindowKernel",
    "analyze",
    "estimate_tail",
    "forecast_spectrum",
    "gram_spectrum",
    "named_density",
    "named_kernel",
    "plain_eigenvalues",
    "process_scores",
    "process_spectrum",
    "replicate",
    "simulate",
    "typical_spectrum",
]

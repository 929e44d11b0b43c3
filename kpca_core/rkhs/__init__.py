"""The kernel's space of functions, and the statistics of a sample in it."""

from kpca_core.rkhs.functions import Function, Witness, bump, check_definite, find_witness
from kpca_core.rkhs.likelihood import (
    CovarianceOperator,
    LogLikelihoodRatio,
    log_likelihood_ratio,
    mean_element,
)
from kpca_core.rkhs.normalized import NormalizedKernel
from kpca_core.rkhs.spectral import SpectralForm, spectral_form

__all__ = [
    "CovarianceOperator",
    "Function",
    "LogLikelihoodRatio",
    "NormalizedKernel",
    "SpectralForm",
    "Witness",
    "bump",
    "check_definite",
    "find_witness",
    "log_likelihood_ratio",
    "mean_element",
    "spectral_form",
]

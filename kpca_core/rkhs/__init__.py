"""The kernel's space of functions, and the statistics of a sample in it."""

from kpca_core.rkhs.functions import Function, bump
from kpca_core.rkhs.likelihood import LogLikelihoodRatio, log_likelihood_ratio
from kpca_core.rkhs.moments import CovarianceOperator, mean_element
from kpca_core.rkhs.normalized import NormalizedKernel
from kpca_core.rkhs.spectral import SpectralForm, spectral_form
from kpca_core.rkhs.witness import Witness, check_definite, find_witness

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

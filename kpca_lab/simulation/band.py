"""Where the Gram eigenvalues of other samples fall."""

import numpy as np
import pandas as pd

from kpca_core import gram_spectrum
from kpca_core._utils.progress import Progress, silent
from kpca_core.study.draws import draw_sample
from kpca_core.study.replicates import replicate_seeds
from kpca_lab.simulation.description import Simulation

# A further value is equally likely to fall in each of the 40 gaps that 39 leave, and the band spans 36.
REPLICATES = 39


def is_quick(settings: Simulation) -> bool:
    """Whether the band costs so little that it is computed unasked."""
    return settings.m <= (2000 if settings.is_cheap else 500)


def gram_band(settings: Simulation, progress: Progress = silent) -> pd.DataFrame:
    """The second least and second greatest μₖ of the replicates of seed 0. Unknown where any of them is.

    The samples are those of `replicate`, but their residuals, which cost the most, are not computed.
    """
    kernel, density, rows = settings.kernel, settings.density, []
    for done, seed in enumerate(replicate_seeds(0, REPLICATES)):
        progress("Band", done / REPLICATES)
        sample = draw_sample(density, settings.m, seed)
        spectrum = gram_spectrum(
            kernel, sample, n_components=settings.components, centered=settings.centered, seed=seed
        )
        rows.append(spectrum.eigenvalue.shown)
    ordered = np.sort(rows, axis=0)
    ordered[:, np.isnan(ordered).any(axis=0)] = np.nan
    index = pd.RangeIndex(1, ordered.shape[1] + 1, name="k")
    return pd.DataFrame({"band_lower": ordered[1], "band_upper": ordered[-2]}, index=index)

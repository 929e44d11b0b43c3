"""Comparisons of a study with exact values."""

import numpy as np


def assert_honest(study, exact, *, rtol=None):
    """Every entry shown lies within its stated error of the truth, and within `rtol` of it if given.

    At a tie the axes are not unique, so the held-out and expected residuals are not compared there.
    """
    for name, truth in exact.items():
        ks = np.arange(1, min(len(truth), len(study.table)) + 1)
        if name in ("held_out_residual", "expected_residual"):
            ks = np.setdiff1d(ks, study.spectrum.ties)
        ks = ks[study.table.loc[ks, name].notna()]
        wanted = np.asarray(truth)[ks - 1]
        miss = np.abs(study.table.loc[ks, name].to_numpy() - wanted)
        assert np.all(miss <= study.errors.loc[ks, name].to_numpy() + 2e-14 * np.abs(wanted)), name
        if rtol is not None:
            assert np.all(miss <= rtol * np.abs(wanted)), name


def textbook(kernel, sample, held_out, count, *, centered=False):
    """The obvious implementation: the Gram matrix, `eigh`, and the held-out projection."""
    gram, cross = kernel(sample), kernel(held_out, sample)
    norms = np.array([kernel(row[None])[0, 0] for row in np.reshape(held_out, (len(held_out), -1))])
    if centered:
        means, grand = gram.mean(axis=0), gram.mean()
        norms = norms - 2 * cross.mean(axis=1) + grand
        cross = cross - cross.mean(axis=1, keepdims=True) - means + grand
        gram = gram - means - means[:, None] + grand
    values, vectors = np.linalg.eigh(gram)
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    power = np.mean((cross @ vectors) ** 2, axis=0) / values
    return {
        "gram_eigenvalue": values / len(gram),
        "train_residual": (np.trace(gram) - np.cumsum(values)) / len(gram),
        "held_out_residual": norms.mean() - np.cumsum(power),
    }

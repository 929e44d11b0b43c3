"""The same settings and eigenvalues in the conventions of scikit-learn and of R's kernlab."""

import math

import numpy as np

from kpca_core import gram_spectrum
from kpca_core.common import Progress, silent
from kpca_lab.analysis import Analysis

_QUOTED = 5  # eigenvalues


def conventions(analysis: Analysis, progress: Progress = silent) -> dict[str, str]:
    """By tool, lines that repeat the `analysis` there.

    X is the training rows' features, as they were read. Both tools always centre, so the eigenvalues quoted
    for an uncentred analysis come from a centred fit of the same rows.
    """
    study, choices = analysis.study, analysis.choices
    if choices.matrix:
        given = "K" if choices.matrix == "gram" else "-D**2 / 2"
        return {
            "scikit-learn": (
                f'KernelPCA({analysis.k}, kernel="precomputed").fit({given})  # of the training rows'
            )
        }
    m = len(study.sample)
    k = min(analysis.k, m - 1)
    values = analysis.table["gram_eigenvalue"].to_numpy()[: min(k, _QUOTED)]
    about = [f'# X: the {m:,} training rows (set "training" among the scores), feature columns only.']
    if not choices.centered:
        centred = gram_spectrum(
            study.kernel,
            study.sample,
            n_components=len(values),
            centered=True,
            seed=choices.seed,
            progress=progress,
        )
        values = centred.eigenvalue.shown
        about.append("# This tool always centres, so its eigenvalues are those of our centred analysis.")
    more = ", ..." if k > len(values) else ""

    def quoted(factor: float) -> str:
        return ", ".join("unknown" if np.isnan(value) else f"{factor * value:.6g}" for value in values) + more

    imports, prepare, kernel = _python_kernel(analysis)
    python = [
        *about,
        "from sklearn.decomposition import KernelPCA",
        *(["from sklearn.preprocessing import scale"] if choices.standardize else []),
        *imports,
        f"Z = {'scale(X)' if choices.standardize else 'X'}",
        f"model = KernelPCA(n_components={k}, {kernel}).fit({prepare})",
        f"model.eigenvalues_  # m times our centred eigenvalues: {quoted(m)}",
    ]
    # R's scale() divides by m − 1, and gives NaN for a constant column.
    standardised = (
        "scale(X, scale = apply(X, 2, function(x) if (sd(x) > 0) sqrt(mean((x - mean(x))^2)) else 1))"
    )
    r_kernel = _r_kernel(analysis)
    r = [
        *about,
        "library(kernlab)",
        f"Z <- {standardised if choices.standardize else 'as.matrix(X)'}",
        f"model <- kpca({r_kernel}, features = {k}, th = 0)",
        f"eig(model)  # our centred eigenvalues: {quoted(1)}",
        f"rotated(model) / sqrt({m})  # scikit-learn's scores, up to sign",
    ]
    return {"scikit-learn": "\n".join(python)} | ({"kernlab": "\n".join(r)} if r_kernel else {})


def _python_kernel(analysis: Analysis) -> tuple[list[str], str, str]:
    """Further imports, what is fitted, and the arguments that name the kernel."""
    choices = analysis.choices
    built_in = {
        "gaussian": f'kernel="rbf", gamma={analysis.b!r}',
        "linear": 'kernel="linear"',
        "polynomial": f'kernel="poly", degree={choices.degree}, gamma=1, coef0=1',
    }
    if choices.kernel in built_in:
        return [], "Z", built_in[choices.kernel]
    # scikit-learn's own "laplacian" uses the L1 distance, and is another kernel.
    settings = f"b={analysis.b or 1!r}, aspect={choices.aspect!r}, dimension={len(analysis.split.features)}"
    settings += "".join(f", {name}={value!r}" for name, value in choices.parameters)
    lines = ["from kpca_core import named_kernel", f'kernel = named_kernel("{choices.kernel}", {settings})']
    return lines, "kernel(Z)", 'kernel="precomputed"'


def _r_kernel(analysis: Analysis) -> str:
    """The data and kernel arguments of kernlab's `kpca`; or '', for a kernel that it lacks."""
    choices, b = analysis.choices, analysis.b or 1
    rate, gaussian = math.sqrt(2 * b), f'kernel = "rbfdot", kpar = list(sigma = {b!r})'
    stretch = f"diag(c(1 / {choices.aspect!r}, rep(1, ncol(Z) - 1)), ncol(Z))"

    def matern(order: int, factor: str) -> str:
        r = f"{math.sqrt(order) * rate!r} * as.matrix(dist(Z))"
        return f"as.kernelMatrix((function(r) ({factor}) * exp(-r))({r}))"

    return {
        "gaussian": f"Z, {gaussian}",
        "window": f"Z %*% {stretch}, {gaussian}",
        "laplacian": f'Z, kernel = "laplacedot", kpar = list(sigma = {rate!r})',
        "matern32": matern(3, "1 + r"),
        "matern52": matern(5, "1 + r + r^2 / 3"),
        "periodic": f"cbind(cos(Z), sin(Z)), {gaussian}",
        "brownian": "as.kernelMatrix(outer(Z[, 1], Z[, 1], pmin))",
        "linear": 'Z, kernel = "vanilladot", kpar = list()',
        "polynomial": f'Z, kernel = "polydot", kpar = list(degree = {choices.degree}, scale = 1, offset = 1)',
    }.get(choices.kernel, "")

"""The page about the kernel's space, without a browser."""

import re
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from kpca_lab.analysis.bumps import fit_bumps, two_columns
from kpca_lab.hosting.cache import RESULTS
from kpca_lab.reading import example_table, read_table
from kpca_lab.topics import space as figures
from kpca_lab.topics import space as sentences
from support.pages import text, visit

RNG = np.random.default_rng(0)
X, Y = RNG.uniform(0, 6, 40), RNG.normal(size=40)
USUAL = {"bump_shape": "gaussian", "bumps": 10, "bump_width": 0.3, "penalty": 0.01}


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


def fitted(x=X, y=Y, **settings):
    return fit_bumps(read_table(csv(u=x, v=y), "mine.csv"), "u", "v", **USUAL | settings)


start = partial(visit, "space")


def test_a_bump_on_every_row_is_kernel_ridge_regression_and_shrinks_by_the_eigenvalues():
    fit = fitted(bumps=40)
    gamma = 1 / (2 * fit.bandwidth**2)
    peer = KernelRidge(alpha=0.4, kernel="rbf", gamma=gamma).fit(X[:, None], (Y - Y.mean()) / Y.std())
    np.testing.assert_allclose(fit(fit.grid), peer.predict(fit.grid[:, None]), atol=1e-4)
    mu = fit.table["gram_eigenvalue"]
    truth = np.linalg.eigvalsh(rbf_kernel(X[:, None], gamma=gamma))[::-1] / 40
    np.testing.assert_allclose(mu, truth[: len(mu)], atol=1e-13)
    shrunk = fit.table["response_coefficient"] * mu / (mu + 0.01)
    np.testing.assert_allclose(fit.table["function_coefficient"], shrunk, atol=1e-5)


@pytest.mark.parametrize(
    ("x", "settings"),
    [
        (X, {}),
        (X, {"bumps": 60, "bump_width": 3, "penalty": 1e-6}),
        (X, {"bumps": 1, "bump_width": 0.03, "bump_shape": "matern52"}),
        (np.round(X / 6) + 0.5, {}),
        (np.append(X[1:], 1e5), {"bump_shape": "laplacian"}),
        (X * 1e-30, {}),
        (X + 1e9, {}),
    ],
)
def test_the_plots_and_sentences_hold_together(x, settings):
    fit = fitted(x, **settings)
    z, k, total = fit.place(30), len(fit.table), fit.function.squared_norm
    assert np.isfinite(fit.table).all(axis=None)
    assert fit.table["norm_so_far"][k] + fit.left_out == pytest.approx(total, rel=1e-6)
    assert fit.bumps(z)["term"].sum() == pytest.approx(fit(np.array([z]))[0], abs=1e-9)
    drawn = [figures.bumps_figure(fit, z), figures.reproducing_figure(fit, z), figures.norm_figure(fit)]
    drawn += [figures.eigenfunction_figure(fit, k), figures.coefficients_figure(fit, k)]
    if x is X and not settings:
        assert all(go.Figure(figure.to_dict()).data for figure in drawn)  # Plotly's validation.
    said = sentences.bumps_sentence(fit, z) + sentences.price_sentence(fit, k) + sentences.norm_sentence(fit)
    assert not re.search(r"\b(nan|inf)\b", said)


def test_rows_that_are_not_used_are_counted():
    x = RNG.normal(size=2500)
    notes = " ".join(fitted(x, np.where(np.arange(2500) < 3, np.nan, x**2)).notes)
    assert "two values: 3." in notes
    assert "2,000 of the 2,497 rows" in notes


def test_the_first_columns_are_sensible():
    assert two_columns(example_table("sine")) == ("x1", "x2")
    assert two_columns(example_table("sine"), "x2") == ("x2", "x1")
    assert two_columns(example_table("parabola")) == ("x1", "y")
    with pytest.raises(ValueError, match="two numeric columns"):
        two_columns(read_table(csv(u=X), "mine.csv"))


def test_a_link_sets_the_page_and_an_upload_stays_out_of_the_link_and_the_shared_cache(monkeypatch):
    app = start(table="sine", along="5", bumps="7", probe="80")
    fit = fit_bumps(example_table("sine"), "x5", "x1", **USUAL | {"bumps": 7})
    assert sentences.bumps_sentence(fit, fit.place(80)) in text(app)
    assert sentences.bumps_sentence(fit, fit.place(80)) in text(app.run())

    monkeypatch.setattr(RESULTS, "get", lambda *_: pytest.fail("an upload reached the shared cache"))
    app.file_uploader[0].set_value(("mine.csv", csv(**{"<b>a</b>": X, "**b**": Y}), "text/csv")).run()
    assert re.search(r"function g of .<b>a</b>., fitted to .\*\*b\*\*.", text(app))
    assert not app.warning
    next(menu for menu in app.selectbox if menu.label == "Along").select("**b**").run()
    assert re.search(r"function g of .\*\*b\*\*.", text(app))
    assert (set(app.query_params), app.query_params["table"]) == ({"bumps", "probe", "table"}, "upload")

    next(menu for menu in app.selectbox if menu.label == "Response").select("**b**").run()
    assert "cannot be both columns" in text(app)

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from sklearn.decomposition import KernelPCA
from sklearn.preprocessing import StandardScaler

from kpca_core.kernels import KERNELS
from kpca_lab.analysis import Choices, analyze_table, words
from kpca_lab.reading import example_table
from support.tables import table_of

X = np.random.default_rng(0).normal(size=(400, 3)) * [1, 50, 0.01] + [0, 1000, 5]


def test_the_defaults_are_scikit_learn_s_pipeline_on_the_training_rows():
    analysis = analyze_table(
        table_of(X, tag=[f"r{i}" for i in range(400)]), Choices(centered=True, components=5)
    )
    train, fresh = X[analysis.split.train.rows - 1], X[analysis.split.held_out.rows - 1]
    assert (len(train), len(fresh)) == (280, 120)
    scaler = StandardScaler().fit(train)
    assert analysis.b == pytest.approx(0.5 / np.median(pdist(scaler.transform(train))) ** 2)
    peer = KernelPCA(5, kernel="rbf", gamma=analysis.b, eigen_solver="dense").fit(scaler.transform(train))
    assert_allclose(analysis.table["gram_eigenvalue"], peer.eigenvalues_ / 280)
    scores = analysis.scores()
    assert_allclose(
        scores.filter(like="score"), peer.transform(scaler.transform(X[scores["row"] - 1])), atol=1e-9
    )
    assert analysis.column("tag").tolist() == [f"r{row - 1}" for row in scores["row"]]
    means = scores.groupby("set")["residual"].mean()
    assert_allclose(
        means[["training", "held out"]],
        analysis.table.loc[analysis.k, ["train_residual", "held_out_residual"]],
    )


def test_held_out_rows_decide_nothing():
    first = analyze_table(table_of(X))
    changed = X.copy()
    changed[first.split.held_out.rows - 1] *= 7
    second = analyze_table(table_of(changed))
    assert second.b == first.b
    assert_array_equal(second.table["gram_eigenvalue"], first.table["gram_eigenvalue"])


@pytest.mark.parametrize(
    ("choices", "theorem", "held_out"),
    [
        (Choices(centered=False), "indicative", "valid"),
        (Choices(centered=False, b=1), "indicative", "valid"),
        (Choices(centered=False, standardize=False), "indicative", "valid"),
        (Choices(centered=False, b=1e-3, standardize=False), "valid", "valid"),
        (Choices(centered=False, b=1e-3, standardize=False, retuned=True), "indicative", "indicative"),
        (Choices(), None, "valid"),
        (Choices(centered=False, kernel="linear"), None, None),
    ],
)
def test_each_bound_is_marked(choices, theorem, held_out):
    analysis = analyze_table(table_of(X[:60]), choices)
    assert (analysis.validity.get("theorem6"), analysis.validity.get("held_out_bound")) == (theorem, held_out)
    assert ("theorem6" in analysis.table) == (theorem is not None)


def test_the_verdict_in_words():
    analysis = analyze_table(table_of(X), Choices(centered=False))
    assert words.verdict_words(analysis) == (
        f"To keep 90% of new data takes about {analysis.verdict.estimated} components.",
        f"Certified: {analysis.k} components keep at least 90% of it, with 95% confidence.",
    )
    assert analysis.warnings == ()
    retuned = analyze_table(table_of(X), Choices(centered=False, retuned=True))
    assert words.verdict_status(retuned) == "indicative"
    assert words.verdict_words(retuned)[1].startswith("Indicative only")
    few = analyze_table(table_of(X[:30]), Choices(centered=False, components=1))
    headline, detail = words.verdict_words(few)
    assert "more than 1 component," in headline
    assert "at least 29 held-out rows, not 9" in detail  # ln 0.05 ÷ ln 0.9


@pytest.mark.parametrize(
    ("values", "choices", "warning"),
    [
        (X, Choices(keep=0.5, centered=False), "mean alone"),
        (X, Choices(b=1e4), "near the identity"),
        (X, Choices(b=1e-4, centered=True), "near constant"),
        (np.cumsum(X - X.mean(axis=0), axis=0), Choices(), "--split random"),
    ],
)
def test_warnings(values, choices, warning):
    assert any(warning in text for text in analyze_table(table_of(values), choices).warnings)


def test_a_second_table_is_matched_by_name_and_missing_rows_are_counted():
    values = X[:100].copy()
    values[[3, 7], 1] = np.nan
    second = table_of(X[100:150], "new.csv")
    object.__setattr__(second, "frame", second.frame.iloc[:, ::-1])
    analysis = analyze_table(table_of(values), Choices(standardize=False), held_out=second)
    assert analysis.split.rows_used == len(analysis.study.sample) == 98
    assert_array_equal(analysis.study.held_out, X[100:150])
    assert "2 of the 100 rows of data.csv were dropped for a missing value in “x1” (2)." in analysis.notes
    with pytest.raises(ValueError, match=r"new\.csv has no column “x2”"):
        analyze_table(table_of(X), held_out=table_of(X[:, :2], "new.csv"))


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize("rows", [4, 40])
@pytest.mark.parametrize("kernel", KERNELS)
def test_every_kernel_answers_every_question(kernel, rows, centered):
    brownian = kernel == "brownian"
    values = X[:rows, 2:] if brownian else X[:rows]
    analysis = analyze_table(
        table_of(values), Choices(kernel, centered=centered, standardize=not brownian, components=6)
    )
    sentences = [
        *words.answer_words(analysis),
        words.loadings_words(analysis.loadings()),
        words.backtest_words(analysis.forecast().backtest),
        words.mean_words(analysis),
        words.stability_words(analysis.stability()),
        *words.forecast_words(analysis, 4 * rows),
    ]
    assert not any("nan%" in sentence or " nan" in sentence or "None" in sentence for sentence in sentences)
    assert len(analysis.scores()) == rows
    assert (analysis.bandwidth_scan() is None) == ("b" not in KERNELS[kernel].uses)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (table_of(X[:1]), "only one row"),
        (table_of(X[:3]), "3 usable rows"),
        (table_of(np.empty((5, 0)), word=list("abcde")), "no numeric column"),
        (table_of([[1, 2], [3, np.inf], [5, 6], [7, 8]]), "“x1” of data.csv has an infinite value in row 2"),
        (table_of(np.ones((9, 2))), "all the same"),
    ],
)
def test_a_hopeless_table_names_the_cause(table, cause):
    with pytest.raises(ValueError, match=cause):
        analyze_table(table)


def test_a_sorted_example_is_known_to_be_independent_and_the_same_rows_from_a_user_are_not():
    iris = example_table("iris")
    built_in = analyze_table(iris, Choices(components=3))
    assert (built_in.status, built_in.split.kind) == ("valid", "random")
    assert any("independent" in note for note in built_in.notes)
    own = analyze_table(table_of(iris.frame[iris.named("feature")].to_numpy()), Choices(components=3))
    assert (own.status, own.split.kind) == ("estimate", "runs")


def test_the_verdict_explains_a_tabled_bound_that_misses_its_target():
    first = analyze_table(table_of(X), Choices(components=8, centered=False))
    tight, tabled = first.verdict.bound[3], first.table["held_out_bound"].loc[4]
    for target, explained in ((tight + tabled) / 2, True), (1.001 * tabled, False):
        analysis = analyze_table(table_of(X), Choices(components=8, centered=False, keep=float(1 - target)))
        misses = analysis.table["held_out_bound"].loc[analysis.verdict.certified] > target
        assert ("every k at once" in words.validity_words(analysis)[0]) == misses == explained

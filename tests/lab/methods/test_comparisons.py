"""The three comparisons against scikit-learn and SciPy on the same split."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score, confusion_matrix, r2_score

from kpca_core.estimators import KernelCCA, KernelFDA, KernelSIR
from kpca_lab.analysis.choices import Choices
from kpca_lab.methods import classify, predict, relate
from kpca_lab.reading import example_table, read_table
from kpca_lab.text import p_words
from kpca_lab.topics.classes import classes_figure
from kpca_lab.topics.comparison import verdict_figure
from kpca_lab.topics.relation import null_figure, variates_figure
from kpca_lab.topics.response import importance_figure, response_figure
from support.tables import table_of

RNG = np.random.default_rng(0)


def read(name="mine.csv", **columns):
    return read_table(pd.DataFrame(columns).to_csv(index=False).encode(), name)


def halves(result, name):
    split = result.split
    return (
        split.train.points,
        split.held_out.points,
        *np.split(result.column(name).to_numpy(), [len(split.train.rows)]),
    )


@pytest.mark.parametrize("priors", [None, {"virginica": 0.98}])
def test_a_classification_is_that_of_the_estimators(priors):
    result = classify(example_table("iris"), priors=priors)
    train, fresh, labels, truth = halves(result, "species")
    weights = np.unique(labels, return_counts=True)[1] / len(labels)
    if priors:
        weights = np.append(0.02 * weights[:2] / weights[:2].sum(), 0.98)
    for kind, model in (
        ("kernel", KernelFDA(priors=weights)),
        ("linear", LinearDiscriminantAnalysis(priors=weights)),
    ):
        chosen, row = model.fit(train, labels).predict(fresh), result.table.loc[result.names[kind]]
        assert_array_equal(result.confusion(kind), confusion_matrix(truth, chosen))
        right, n = int(np.sum(chosen == truth)), len(truth)
        assert_allclose(row[["training", "held_out"]], [model.score(train, labels), right / n])
        assert row["lower"] == pytest.approx(stats.beta.ppf(0.025, right, n - right + 1))
    assert result.scores()["lda_class"][result.is_held_out].tolist() == chosen.tolist()


def test_the_boundary_is_where_the_odds_are_even_and_moves_with_the_prior():
    result, lines = classify(example_table("moons")), []
    for prior in (0.5, 0.9):
        moved = result.with_priors({"lower": prior})
        (line,) = (trace for trace in classes_figure(moved, "kernel").data if trace.meta == "boundary")
        points = pd.DataFrame({"x": line.x, "y": line.y}).dropna().to_numpy(dtype=float)
        model = result.models["kernel"].with_priors([prior, 1 - prior])
        assert_allclose(
            model.predict_proba((points - result.split.shift) / result.split.scale), 0.5, atol=0.01
        )
        lines.append(line.x)
    assert lines[0] != lines[1]


def test_missing_labels_unseen_classes_and_a_second_file():
    x = RNG.normal(size=60)
    data = read(x=x, z=RNG.normal(size=60), target=[None, *np.where(x[1:] > 0, 2, 10)])
    second = read("second.csv", target=[2, 10, 7, 2], z=[0.1, 0.2, 0.3, 0.4], x=[0.8, -0.8, 0.5, 1.1])
    result = classify(data, held_out=second)
    assert result.classes == ("2.0", "10.0", "7")  # As first written. The second file's 2 is the same class.
    assert result.confusion("kernel").to_numpy()[:2].tolist() == [[2, 0], [0, 1]]
    assert result.table["held_out"].tolist() == [0.75, 0.75]
    assert "1 of the 60 rows of mine.csv were dropped for a missing value in “target”" in " ".join(
        result.notes
    )
    assert "class “7”" in result.notes[-1]


def test_lda_gets_a_ridge_where_it_would_be_infinitely_sure():
    result = classify(table_of(RNG.normal(size=(20, 30)), kind=list("ab" * 10)), label="kind")
    assert "LDA needed a ridge" in " ".join(result.notes)
    assert not result.finding.positive


def test_a_relation_is_that_of_the_estimator():
    result = relate(example_table("sine"), first=["x1"], second=["x2"])
    (x, y), (new_x, new_y) = (
        np.hsplit(part.points, 2) for part in (result.split.train, result.split.held_out)
    )
    model = KernelCCA().fit(x, y)
    assert_allclose(result.table.loc["KCCA"][:2], [model.score(x, y), model.score(new_x, new_y)])
    assert result.table["held_out"]["CCA"] == pytest.approx(
        -stats.pearsonr(new_x[:, 0], new_y[:, 0]).statistic  # sin falls, on the whole
    )
    assert result.finding.heading.startswith("Yes")


@pytest.mark.slow
def test_on_independent_noise_it_finds_no_evidence_as_often_as_its_level_promises():
    results = [relate(table_of(np.random.default_rng(seed).normal(size=(50, 4)))) for seed in range(300)]
    assert np.mean([result.table["training"]["KCCA"] for result in results]) > 0.7
    for level in (0.05, 0.2):
        judged = [result.at_level(level) for result in results]
        alarms = [result.finding.positive for result in judged]
        assert stats.binomtest(sum(alarms), len(alarms), level).pvalue > 0.01
        assert alarms == [result.table.eval("held_out > chance")["KCCA"] for result in judged]


@pytest.mark.parametrize("directions", [1, 3])
def test_a_prediction_is_that_of_the_estimator_and_finds_the_column_that_matters(directions):
    result = predict(example_table("parabola"), directions=directions)
    train, fresh, values, truth = halves(result, "y")
    predicted, row = KernelSIR(directions).fit(train, values).predict(fresh), result.table.loc["KSIR"]
    assert row["held_out"] == pytest.approx(r2_score(truth, predicted))
    theirs = stats.bootstrap(
        (truth, predicted),
        lambda y, p, axis: 1 - np.mean((y - p) ** 2, axis) / np.var(y, axis),
        paired=True,
        method="percentile",
        rng=0,
    )
    assert_allclose(row[["lower", "upper"]], theirs.confidence_interval, atol=0.006)
    assert result.importance["ksir"]["x1"] > 1 > 0.05 > result.importance["ksir"].drop("x1").abs().max()
    assert "KSIR is better" in result.finding.detail


def test_noise_gets_no_yes_from_any_method():
    noise = example_table("noise")
    for run in (classify, relate, predict):
        assert run(noise).finding.heading.startswith("No evidence")


@pytest.mark.parametrize(
    ("run", "question", "cause"),
    [
        (classify, {}, "no label"),
        (classify, {"label": "x0"}, "too many for classes"),
        (classify, {"label": "same"}, "only one class"),
        (classify, {"label": "nope"}, "no column “nope”"),
        (classify, {"label": "kind", "priors": {"c": 0.5}}, "no class “c”"),
        (classify, {"label": "kind", "priors": {"a": 0.5, "b": 0.6}}, "sum to 1"),
        (relate, {"first": ["x0"], "second": ["x0", "x1"]}, "both sets"),
        (relate, {"first": ["x0", "x1", "x2"]}, "second set has no column"),
        (relate, {"first": ["x2"]}, "all the same in “x2”"),
        (relate, {"first": ["kind"]}, "must hold numbers"),
        (relate, {"level": 1e-4}, "level"),
        (predict, {"response": "x2"}, "is 1 in all the training rows"),
        (predict, {"response": "x0", "choices": Choices(held_out_share=0.01)}, "only 1 row is held out"),
    ],
)
def test_a_question_with_no_answer_gets_its_cause(run, question, cause):
    data = table_of(np.column_stack([RNG.normal(size=(30, 2)), np.ones(30)]), kind=list("ab" * 15), same="s")
    with pytest.raises(ValueError, match=cause):
        run(data, **question)


def test_a_p_value_is_never_rounded_under_a_level():
    assert [p_words(p).split()[-2:] for p in (0.05, 0.05001, 0.0004, 1)] == [
        ["=", "0.05"],
        ["=", "0.051"],
        ["<", "0.001"],
        ["=", "1"],
    ]


def test_every_figure_is_valid_and_keeps_a_users_text_as_text():
    x = RNG.normal(size=(80, 3))
    data = read(
        **{"<b>u</b>": x[:, 0], "v": x[:, 1], "<i>w</i>": x[:, 2], "class": np.resize(["<a>", "$b$"], 80)}
    )
    two = replace(
        data, columns=tuple(replace(c, role="ignored") if c.name == "v" else c for c in data.columns)
    )
    relation, prediction = relate(data), predict(data)
    results = [classify(table) for table in (data, two, example_table("wine"))]
    drawn = [classes_figure(result, "kernel") for result in results]
    drawn += [verdict_figure(result) for result in (results[0], relation, prediction)]
    drawn += [variates_figure(relation, "kernel"), null_figure(relation, "linear")]
    drawn += [response_figure(prediction, "kernel"), importance_figure(prediction)]
    for figure in drawn:
        text = str(go.Figure(figure.to_dict()).to_dict())
        assert not any(tag in text for tag in ("<b>u", "<i>", "<a>", "$b$"))


def test_the_classes_verdict_is_fishers_exact_test_whatever_the_shares_and_the_prior():
    def noise(name, share):
        return read(name, x=RNG.normal(size=200), label=np.where(RNG.random(200) < share, "a", "b"))

    result = classify(noise("first.csv", 0.55), held_out=noise("second.csv", 0.3))
    for priors in (None, {"b": 0.5}, {"b": 0.99}):
        moved = result.with_priors(priors)
        exact = stats.fisher_exact(moved.confusion("kernel"), alternative="greater").pvalue
        assert moved.table["p_value"]["KFDA"] == pytest.approx(exact, abs=0.05)
        truth, chosen = (part[moved.is_held_out] for part in (moved.truth, moved.chosen["kernel"]))
        assert moved.table["balanced"]["KFDA"] == pytest.approx(balanced_accuracy_score(truth, chosen))
    rare = np.arange(200) % 20 == 0
    assert classify(read(x=RNG.normal(size=200) + 12 * rare, label=rare.astype(int))).finding.positive


@pytest.mark.parametrize(
    ("written", "classes"),
    [
        (["1.1", "1.10", "1.2"], ("1.1", "1.10", "1.2")),
        (["10", "9"] * 3 + ["3a", "NA"], ("10", "3a", "9")),
        (["+1", "-1", "1.0"], ("-1", "+1")),
        (["9007199254740993", "9007199254740992"], ("9007199254740992", "9007199254740993")),
    ],
)
def test_classes_are_taken_as_written(written, classes):
    labels = np.resize(written, 96)
    data = read(x=RNG.normal(size=96), kind=labels)
    result = classify(data, label="kind", held_out=data, priors={classes[-1]: 0.5})
    assert result.classes == classes
    assert result.confusion("kernel").to_numpy().sum() == np.sum(labels != "NA")
    assert result.split.train.table.named("feature") == ["x"]


@pytest.mark.parametrize(("rows", "words"), [(20, "Too few held-out rows"), (60, "only 18 held-out rows")])
def test_a_bootstrap_of_few_rows_is_withheld_or_doubted(rows, words):
    result = predict(table_of(RNG.normal(size=(rows, 2)).cumsum(axis=1)))
    assert words in " ".join([result.finding.heading, *result.warnings])
    assert result.table["lower"].isna().all() == (rows == 20)
    assert np.isfinite(verdict_figure(result).layout.yaxis.range).all()


def test_no_method_is_called_better_by_a_chosen_prior_or_among_failures():
    assert "better" not in classify(example_table("moons"), priors={"lower": 0.6}).finding.detail
    assert "Neither" in predict(example_table("noise")).finding.detail


@pytest.mark.parametrize("only", ["a", "b"])
def test_held_out_rows_of_one_class_are_no_evidence(only):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(160, 3)), columns=["x", "y", "z"])
    train, new = rows[:100].assign(kind=["a", "b"] * 50), rows[100:].assign(kind=only)
    assert list(classify(train, label="kind", held_out=new).table["p_value"]) == [1, 1]

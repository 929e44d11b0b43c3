"""Rows in groups, in time order, or seen before."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from kpca_core import GaussianKernel, analyze
from kpca_core.guarantees import held_out_bound
from kpca_lab.analysis import Choices, analyze_table, words
from kpca_lab.analysis.split import split_table
from kpca_lab.analysis.standing import standing_of
from kpca_lab.cli import main
from kpca_lab.methods import classify, predict, relate
from kpca_lab.reading import EXAMPLES, AmbiguousError, example_table, read_table
from support.command_line import refusal
from support.tables import patients, read_frame

FEW = Choices(components=12, keep=0.7)


def normal(rows=400, columns=3, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("v")


def doubts(table, second=None, **choices):
    chosen = Choices(**choices)
    return [note.kind for note in standing_of(split_table(table, chosen, second), chosen).doubts]


def run(capsys, tmp_path, frame, command, *flags):
    frame.to_csv(path := tmp_path / "data.csv", index=False)
    assert main([command, str(path), "--format", "json", *flags]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("method", [classify, relate, predict])
def test_recognising_patients_is_no_finding(method):
    table = read_frame(patients(seed=1))
    assert method(table, Choices(group="")).finding.positive
    grouped = method(table)
    assert not grouped.finding.positive
    assert not {*grouped.split.train.groups} & {*grouped.split.held_out.groups}
    assert "group" in [note.kind for note in grouped.notes]


def test_a_real_effect_is_still_found_and_labels_for_each_row_serve_as_groups():
    frame = patients(60, 5, effect=4)
    named = classify(read_frame(frame))
    assert named.finding.positive
    given = classify(read_frame(frame.drop(columns="patient_id")), groups=frame["patient_id"])
    pd.testing.assert_frame_equal(given.table, named.table)


def test_copies_of_a_row_in_one_group_give_the_bound_of_the_single_rows():
    points = normal(300).to_numpy()
    spectrum = analyze(GaussianKernel(0.2), points[:200], points[200:], n_components=8).spectrum
    single = held_out_bound(spectrum, points[200:], 1, 0.05, n_components=8)
    copies = points[200:].repeat(4, axis=0)
    grouped = held_out_bound(spectrum, copies, 1, 0.05, n_components=8, groups=np.arange(100).repeat(4))
    np.testing.assert_allclose(grouped, single, rtol=1e-9)


def test_with_groups_only_the_held_out_bound_is_valid_even_for_a_kernel_fixed_beforehand():
    validity = analyze_table(read_frame(patients()), Choices(b=0.1, standardize=False, components=5)).validity
    assert [name for name, status in validity.items() if status == "valid"] == ["held_out_bound"]


def test_folds_of_cross_validation_keep_groups_whole():
    search = classify(read_frame(patients(seed=1)), Choices(cv=True)).models["kernel"].cv_results_
    assert search["score"].max() < 0.8  # With a patient on both sides of a fold, it is 1.


@pytest.mark.parametrize("command", ["analyze", "kfda", "kcca", "ksir"])
def test_the_commands_record_the_split_and_cannot_say_with_few_groups(command, capsys, tmp_path):
    for flags, split, group in [
        ((), "group", "patient_id"),
        (("--group", ""), "random", None),
        (("--group", "", "--split", "order"), "order", None),
    ]:
        report = run(capsys, tmp_path, patients(20, 4), command, *flags)
        assert (report["settings"]["split"], report["settings"]["group"]) == (split, group)
        status = report["verdict"]["status"]
        assert (status == "cannot say", status == "estimate") == (split == "group", split == "order")
        if split != "random":
            assert not any(map(report["verdict"].get, ("positive", "components")))


def test_several_repeated_identifiers_are_a_question(capsys, tmp_path):
    frame = patients().assign(site_id=np.arange(600) % 20)
    with pytest.raises(AmbiguousError) as caught:
        analyze_table(read_frame(frame), FEW)
    assert (caught.value.option, caught.value.choices) == ("group", ("patient_id", "site_id", ""))
    frame.to_csv(tmp_path / "a.csv", index=False)
    assert "--group patient_id or --group site_id" in refusal(capsys, "kfda", str(tmp_path / "a.csv"))
    assert refusal(capsys, "kfda", str(tmp_path / "a.csv"), "--group", "nope").startswith(
        "--group: there is no"
    )


def test_a_second_file_of_the_same_patients_is_not_new():
    first = patients()
    assert doubts(read_frame(first), read_frame(patients(seed=1), "b.csv")) == ["shared_groups"]


@pytest.mark.parametrize("seed", range(4))
def test_a_time_series_is_indicative_until_its_split_is_chosen(seed):
    noise = normal(seed=seed)
    for series in (noise.cumsum(), noise.ewm(alpha=0.1).mean(), noise.cumsum().assign(time=range(400))):
        assert doubts(read_frame(series)) == ["time_series"]
    table = read_frame(noise.cumsum())
    assert words.verdict_status(analyze_table(table, FEW)) == "indicative"
    declared = analyze_table(table, Choices(components=12, keep=0.7, split="random"))
    assert words.verdict_status(declared) == "certified"
    assert "declared_independent" in [note.kind for note in declared.notes]
    last = analyze_table(table, Choices(components=12, keep=0.7, split="order"))
    assert (words.verdict_status(last), last.verdict.bound) == ("estimate", None)
    assert last.split.held_out.rows.tolist() == list(range(281, 401))


@pytest.mark.parametrize("seed", range(4))
def test_a_sorted_file_is_no_time_series(seed):
    frame, rng = normal(seed=seed), np.random.default_rng(seed)
    frame["v1"] += 3 * frame["v0"]
    classed = frame.assign(kind=rng.choice(list("pqr"), 400))
    classed["v2"] += 4 * pd.factorize(classed["kind"])[0]
    design = pd.DataFrame(itertools.product(range(6), range(12), range(4)), columns=["dose", "size", "side"])
    design["load"] = np.sin(design["size"]) + design["dose"] + 0.02 * rng.normal(size=288)
    for each in (
        frame.sort_values("v0"),
        classed.sort_values("kind"),
        classed.sort_values(["kind", "v0"]),
        design,
    ):
        assert doubts(read_frame(each)) == []


def test_the_examples_keep_their_verdict_also_as_files():
    assert not any(doubts(example_table(name)) for name in EXAMPLES)
    for load in (getattr(datasets, f"load_{name}") for name in ("iris", "wine", "breast_cancer", "digits")):
        assert doubts(read_frame(load(as_frame=True).frame)) == []
    assert classify(read_frame(datasets.load_wine(as_frame=True).frame)).status == "valid"


def test_freshness_goes_by_the_rows_and_not_the_bytes():
    frame = normal().round(5)
    table = read_frame(frame)
    for copy in (frame, frame.round(3), frame.sample(150, random_state=0)[["v2", "v0", "v1"]]):
        again = read_table(copy.to_csv(index=False, sep=";", decimal=",").encode(), "again.csv")
        assert doubts(table, again) == ["same_rows"]
    assert doubts(table, read_frame(normal(seed=1))) == []
    small = [read_frame(normal(seed=seed).round()) for seed in (0, 1)]
    assert doubts(*small) == []
    assert doubts(small[0], read_frame(normal().round(), "copy.csv")) == ["same_rows"]


def test_a_series_shows_through_seasons_batches_and_turns():
    walk = normal().cumsum()
    noisy = (walk + normal(seed=1)).assign(season=np.repeat(["wet", "dry"], 200))
    turns = pd.concat([normal(130, seed=seed).cumsum() + 20 * seed for seed in range(3)]).sort_index(
        kind="stable"
    )
    for frame in (noisy, walk.assign(batch_id=np.arange(400) // 5), turns):
        assert doubts(read_frame(frame)) == ["time_series"]


def test_sorting_by_a_year_or_by_several_keys_is_no_series():
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(rng.integers(1, 8, (400, 5)), columns=list("abcde")).sort_values(list("abc"))
    for frame in (normal().assign(year=np.sort(rng.integers(1990, 2020, 400))), answers):
        assert doubts(read_frame(frame)) == []


def test_groups_are_found_under_other_names_in_merged_cells_and_in_a_second_file():
    frame = patients()
    merged = frame.assign(patient_id=frame["patient_id"].mask(frame["patient_id"].duplicated()))
    for each in (*(frame.rename(columns={"patient_id": name}) for name in ("plot", "SUBJID")), merged):
        assert split_table(read_frame(each), Choices()).held_out.count == 12
    visits = frame.assign(patient_id=frame["patient_id"].str.lower(), a=frame["a"] + 1)
    assert doubts(read_frame(frame[::15]), read_frame(visits, "b.csv")) == ["shared_groups"]


def test_with_unequal_groups_the_accuracy_is_a_new_groups():
    frame = patients(60, 2, effect=4)
    result = classify(read_frame(pd.concat([frame, *[frame[:20]] * 30])))
    scores = result.scores().assign(group=result.column("patient_id")).query("set == 'held out'")
    by_group = (scores["kfda_class"] == scores["true_class"]).groupby(scores["group"]).mean()
    assert result.table.loc["KFDA", "held_out"] == pytest.approx(by_group.mean())


def test_a_wide_copy_with_one_digit_is_a_copy():
    frame = 0.3 * normal(columns=30)
    assert doubts(read_frame(frame), read_frame(frame.round(1), "b.csv")) == ["same_rows"]
    assert doubts(read_frame(frame), read_frame(0.3 * normal(columns=30, seed=1), "b.csv")) == []

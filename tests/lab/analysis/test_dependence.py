"""Rows in groups, in time order, or seen before."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from kpca_core import GaussianKernel, analyze
from kpca_core.diagnostics import shared_rows
from kpca_core.guarantees import held_out_bound
from kpca_lab.analysis import Choices, analyze_table, explore_table, words
from kpca_lab.analysis.assumptions import check_assumptions
from kpca_lab.analysis.split import split_table
from kpca_lab.cli import main
from kpca_lab.methods import classify, predict, relate
from kpca_lab.reading import EXAMPLES, example_table, read_table
from kpca_lab.uses import monitor
from support.command_line import refusal
from support.tables import patients, read_frame

FEW = Choices(components=12, keep=0.7)


def normal(rows=400, columns=3, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("v")


def doubts(table, second=None, **choices):
    chosen = Choices(**choices)
    return [note.kind for note in check_assumptions(split_table(table, chosen, second), chosen).doubts]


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


@pytest.mark.parametrize("command", ["analyze", "kfda", "kcca", "ksir", "monitor"])
def test_every_command_records_the_split_and_has_the_same_status(command, capsys, tmp_path):
    frame = patients(20, 20).rename(columns={"patient_id": "country"})
    for flags, split, group in [
        ((), "group", "country"),
        (("--split", "random"), "group", "country"),
        (("--group", ""), "random", None),
        (("--group", "", "--split", "order"), "order", None),
        (("--split", "runs"), "runs", "country"),
    ]:
        report = run(capsys, tmp_path, frame, command, "--label", "diagnosis", *flags)
        assert (report["settings"]["split"], report["settings"]["group"]) == (split, group)
        assert (report["verdict"]["status"] == "estimate") == (split != "random")
        assert any("--group ''" in warning for warning in report["warnings"]) == bool(group)
        if split != "random":
            assert not any(map(report["verdict"].get, ("positive", "components")))
    assert refusal(capsys, command, str(tmp_path / "data.csv"), "--group", "nope").startswith(
        "--group: there is no"
    )


def herd(seed=0, count=40, rows=8):
    """Each animal has two slides, and rows that share half their variance. With both numberings."""
    animal, slide = np.arange(count * rows) // rows, np.arange(count * rows) // (rows // 2)
    parts = (
        normal(count * rows, 6, seed + at).iloc[each].to_numpy()
        for at, each in enumerate((animal, slide, slice(None)))
    )
    return pd.DataFrame(np.tensordot([1, 0.7, 0.7], list(parts), 1)).add_prefix("v"), animal, slide


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    "naming", [lambda n: n + 1, lambda n: n * 7919 % 1009, lambda n: [f"M{k}" for k in n]]
)
def test_groups_are_found_under_any_name_and_the_coarser_is_taken(naming, shuffled):
    frame, animal, slide = herd()
    frame = frame.assign(glass=naming(slide), mouse=naming(animal)).sample(frac=1, random_state=0)
    analysis = analyze_table(read_frame(frame if shuffled else frame.sort_index()), FEW)
    split = analysis.split
    assert (analysis.status, split.group, split.held_out.count, len(split.features)) == (
        "valid",
        "mouse",
        12,
        6,
    )
    assert not {*analysis.column("mouse")[:224]} & {*analysis.column("mouse")[224:]}
    assert any("“mouse”, since such rows are alike. It was chosen over “glass”" in n for n in analysis.notes)


def test_of_crossed_columns_the_one_whose_rows_are_most_alike_is_taken():
    frame, animal, _ = herd(rows=20)
    day = np.arange(800) % 20
    frame += 1.1 * normal(20, 6, 9).to_numpy()[day]
    table = read_frame(frame.assign(day_id=day, cage=animal + 1).sample(frac=1, random_state=0))
    assert split_table(table, Choices()).group == "cage"


def test_a_patient_s_age_is_no_group_and_a_height_that_is_one_stays_a_feature():
    frame, animal, _ = herd(count=60)
    age, height = (
        each[animal] for each in (np.random.default_rng(0).integers(30, 55, 60), normal(60)["v0"].to_numpy())
    )
    split = split_table(read_frame(frame.assign(age=age, height=height, MRN=animal * 37 % 61)), Choices())
    assert (split.group, split.features[6:]) == ("MRN", ["age", "height"])
    split = split_table(read_frame(frame.assign(height=height)), Choices())
    assert (split.group, split.features[6:]) == ("height", ["height"])


def test_the_label_the_response_and_named_features_are_never_the_group():
    frame, animal, _ = herd(count=12, rows=30)
    frame = frame.sample(frac=1, random_state=0)
    coded, worded = (frame.assign(kind=each[frame.index]) for each in (animal + 1, animal.astype(str) + "x"))
    assert (
        analyze_table(read_frame(worded), FEW).split.group == "kind"
    )  # It was only guessed to be the label.
    for result in (
        classify(read_frame(worded)),
        predict(read_frame(coded), response="kind"),
        analyze_table(read_frame(coded, features=tuple(coded)), FEW),
    ):
        assert (result.split.group, result.status) == (None, "valid")


@pytest.mark.parametrize("seed", range(3))
def test_copies_stay_on_one_side_and_count_once(seed):
    once = normal(150, 6, seed).assign(label=np.random.default_rng(seed).choice(["x", "y"], 150))
    result = classify(read_frame(pd.concat([once, once]).sample(frac=1, random_state=0)))
    assert not shared_rows(result.split.train.points, result.split.held_out.points)
    assert (result.status, len(result.tested), result.finding.positive) == ("valid", 45, False)


def test_rows_that_recur_by_chance_keep_their_guarantee_one_by_one():
    rng = np.random.default_rng(0)
    answers = np.clip(np.round(3 + rng.normal(size=(600, 1)) + rng.normal(size=(600, 5))), 1, 5)
    idle = normal(600, 5).to_numpy() * (rng.random((600, 1)) < 0.7)
    flags, counts = rng.random((600, 8)) < 0.03, rng.poisson(0.2, (600, 12))
    for values in (
        rng.integers(1, 7, (600, 3)),
        answers,
        np.c_[answers, answers.sum(axis=1), answers.mean(axis=1)],
        np.hstack([np.eye(levels)[rng.integers(levels, size=600)] for levels in (4, 4, 12)]),
        idle,
        1 * flags,
        counts,
    ):
        result = analyze_table(read_frame(pd.DataFrame(values).add_prefix("v")), FEW)
        assert (result.status, result.split.held_out.count) == ("valid", 180)


def test_a_suspected_code_withholds_the_guarantee_until_it_is_settled(capsys, tmp_path):
    frame = (50 + 5 * normal()).round().mask(np.random.default_rng(0).random((400, 3)) < 0.1, -9)
    for flags, is_held_back, warnings in [
        ((), True, ["missing_code"]),
        (("--features", "v0", "v1"), True, ["missing_code"]),
        (("--not-missing", "-9"), False, []),
        (("--missing", "-9"), False, ["many_dropped"]),
    ]:
        report = run(capsys, tmp_path, frame, "kcca", *flags)
        assert (report["verdict"]["status"] == "estimate") == is_held_back
        assert [each["kind"] for each in report["warning_kinds"]] == warnings


def test_a_second_file_of_the_same_patients_is_not_new():
    first = patients()
    assert doubts(read_frame(first), read_frame(patients(seed=1), "b.csv")) == ["shared_groups"]
    visit, other = (first[at::15].assign(patient_id=range(1, 41)) for at in (0, 1))
    assert doubts(
        read_frame(visit), read_frame((other[[*"abc"]] + 0.3).assign(patient_id=range(1, 41)), "b.csv")
    ) == ["shared_groups"]
    strangers = patients(seed=1)[::15].assign(patient_id=range(1, 41))
    assert doubts(read_frame(visit), read_frame(strangers, "b.csv")) == []


@pytest.mark.parametrize("seed", range(4))
def test_a_series_is_split_by_runs_until_its_order_is_declared_to_mean_nothing(seed):
    table = read_frame(normal(seed=seed).ewm(alpha=0.3).mean())
    by_runs, declared, last = (
        analyze_table(table, replace(FEW, split=each, seed=seed)) for each in (None, "random", "order")
    )
    assert (words.verdict_status(by_runs), by_runs.verdict.bound) == ("estimate", None)
    runs, counts = np.unique((by_runs.split.held_out.rows - 1) // 20, return_counts=True)
    assert (counts.tolist(), {*np.diff(runs)}) == ([20] * 6, {3, 4})
    folds = pd.Series(by_runs.split.folds(10, seed)).groupby((by_runs.split.train.rows - 1) // 20)
    assert folds.nunique().max() == 1
    assert words.verdict_status(declared) == "certified"
    assert "declared_independent" in [note.kind for note in declared.notes]
    assert (words.verdict_status(last), last.verdict.bound) == ("estimate", None)
    assert last.split.held_out.rows.tolist() == list(range(281, 401))


def test_runs_are_fair_to_a_sorted_file_and_to_a_series():
    def share(frame, fresh):
        analysis = analyze_table(read_frame(frame), FEW)
        points = (fresh.to_numpy() - analysis.split.shift) / analysis.split.scale
        truth = np.concatenate([rest for *_, rest in analysis.study.spectrum.project(points)]).mean()
        return analysis.table["held_out_residual"].iloc[-1] / truth

    def series(seed):
        return pd.DataFrame(lfilter([0.19**0.5], [1, -0.9], normal(700, 8, seed), axis=0)[100:]).add_prefix(
            "v"
        )

    assert 0.85 < np.mean([share(series(seed), normal(2000, 8, 99)) for seed in range(8)]) < 1.15
    assert (
        0.85
        < np.mean([share(normal(600, 8, s).sort_values("v0"), normal(2000, 8, 99)) for s in range(8)])
        < 1.15
    )


def test_a_file_sorted_by_its_label_alone_keeps_its_guarantee_and_runs_reach_every_class():
    frame = normal(600).assign(label=np.arange(600) // 200)
    frame["v2"] += 4 * frame["label"]
    assert classify(read_frame(frame)).status == "valid"
    assert classify(read_frame(frame.assign(label=np.arange(600) // 5))).split.kind == "random"
    result = classify(read_frame(frame.sort_values(["label", "v0"])))
    assert (result.split.kind, np.bincount(result.truth[result.is_held_out]).tolist()) == ("runs", [60] * 3)


def test_the_examples_keep_their_guarantee():
    for table in map(example_table, EXAMPLES):
        assert check_assumptions(split_table(table, Choices()), Choices()).status(Choices()) == "valid"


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


def test_a_series_shows_through_clocks_held_values_batches_and_turns():
    walk, time = normal(600, 5).ewm(alpha=0.1).mean(), np.arange(600)
    held = walk.assign(
        v0=walk["v0"].to_numpy()[time // 5 * 5], v1=(30 * walk["v1"].to_numpy()[time // 3 * 3]).round()
    )
    clock = walk.assign(Day=time // 12, Hour=time // 2 % 6, Minute=time % 2 * 30)
    turns = pd.concat([normal(200, seed=seed).cumsum() + 20 * seed for seed in range(3)]).sort_index(
        kind="stable"
    )
    for frame in (held, clock, turns, walk.assign(batch_id=time // 5)):
        table = read_frame(frame)
        result = monitor(table)
        assert (result.status, result.split.kind) == ("estimate", "runs")
        assert result.split.features == [name for name in frame if name != "batch_id"]
        assert explore_table(table, FEW).split.order == "runs"


def test_groups_that_are_sorted_still_stay_together_once_that_is_declared():
    frame, animal, _ = herd(count=60)
    frame = frame.assign(v0=frame["v0"] + animal / 5, fam=animal * 37 % 61)
    assert split_table(read_frame(frame), Choices()).kind == "runs"
    assert split_table(read_frame(frame), Choices(split="random")).group == "fam"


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


@pytest.mark.parametrize("sizes", [[2] * 99 + [1], [3] * 70 + [1] * 130, [6] * 39 + [62]])
def test_groups_of_unequal_sizes_are_found(sizes):
    owner = np.repeat(np.arange(len(sizes)), sizes)
    frame = 0.4 * normal(len(owner), 6) + normal(len(sizes), 6, 1).to_numpy()[owner]
    frame = frame.assign(MRN=owner * 7919 % 1009).sample(frac=1, random_state=0)
    assert split_table(read_frame(frame), Choices()).group == "MRN"


@pytest.mark.parametrize("items", [1, 4, 5])
def test_coarse_rows_that_are_each_there_twice_are_copies(items):
    once = pd.DataFrame(
        np.random.default_rng(0).integers(0, 5 if items > 1 else 999, (150, items))
    ).add_prefix("q")
    split = split_table(read_frame(pd.concat([once, once]).sample(frac=1, random_state=0)), Choices())
    assert not shared_rows(split.train.points, split.held_out.points)


def test_a_second_visit_of_the_same_patients_is_not_new_under_any_name():
    own, numbers = normal(200, 5), np.arange(200) * 7919 % 1009
    first, again, others = (
        each.assign(MRN=numbers) for each in (own, own + 0.6 * normal(200, 5, 1), normal(200, 5, 2))
    )
    assert doubts(read_frame(first), read_frame(again, "b.csv")) == ["shared_groups"]
    assert doubts(read_frame(first), read_frame(others, "b.csv")) == []

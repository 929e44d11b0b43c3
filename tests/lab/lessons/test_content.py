"""What the built-in lessons and the lecturers' page say, against the core."""

import re
from decimal import Decimal

import numpy as np
import pytest
from sklearn.decomposition import KernelPCA

from kpca_core import GaussianKernel, NormalDensity, simulate
from kpca_core.common import silent
from kpca_lab.analysis.choices import Choices
from kpca_lab.figures.parts import nothing_drawn
from kpca_lab.hosting.cache import Memo
from kpca_lab.lessons.catalogue import read_catalogue
from kpca_lab.lessons.claims import filled, read_claim
from kpca_lab.lessons.lesson import LessonError, read_lesson
from kpca_lab.lessons.plane import PICTURES, Plane, rings
from kpca_lab.lessons.scenes import SCENES, comparison, table_scene
from kpca_lab.lessons.subjects import METHODS, OnPlane, OnSimulation, OnTable
from kpca_lab.methods import classify, predict, relate
from kpca_lab.reading import EXAMPLES, example_table
from kpca_lab.simulation.controls import M
from kpca_lab.simulation.experiment import Simulation, Store
from support.machine import ROOT

KEPT = Memo(max_bytes=2**26)
CORE = Store(lambda key, compute: KEPT.get(key, lambda: compute(silent)))
MANUAL = "".join(
    (ROOT / "docs" / page).read_text(encoding="utf-8")
    for page in ("how-to/write-a-lesson.md", "reference/lessons.md", "how-to/teach.md")
)
EXAMPLE = "\n".join(
    re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
)  # One lesson, with both kinds of step.


def test_every_claim_of_the_built_in_lessons_and_of_the_manual_holds():
    catalogue = read_catalogue(None)
    assert not catalogue.mistakes
    assert {name: len(lesson.steps) for name, lesson in catalogue.lessons.items()} == {
        "first-look": 5,
        "paper": 9,
        "real-data": 5,
        "statistics": 7,
    }
    for lesson in [*catalogue.lessons.values(), read_lesson("uniform.toml", EXAMPLE.encode())]:
        for index, step in enumerate(lesson.steps):
            assert step.claims
            assert lesson.objections(index, CORE) == []
            assert not re.search(
                r"[{}]|\(unknown\)", filled(step.explanation, step.controls, CORE, step.subject)
            )


@pytest.mark.parametrize(
    ("claim", "objection"),
    [
        ("process_eigenvalue(1) = 0.5486", ""),  # The closed form gives 0.54858…
        ("process_eigenvalue(1) = 0.5485", "is false: the numbers are 0.5485838"),
        ("process_eigenvalue(1) = 0.50", "is false"),
        ("0.5 < process_eigenvalue(1) < 0.54", "is false"),
        ("process_eigenvalue(1) > 0.6", "is false"),
        ("process_tail(1) = process_tail(1, b=3.001)", "is false"),
        ("ratio(61) < 1", "cannot be checked"),
        ("theorem6(5, centered=true) > 0", "cannot be checked"),
        ("ratio(1, kernel=laplacian, dimension=10, m=1000000) > 0", "cannot be checked"),
    ],
)
def test_a_claim_can_fail(claim, objection):
    found = read_claim(claim, OnSimulation("spectrum")).objection({}, CORE)
    assert objection in found
    assert bool(found) == bool(objection)


def test_the_manual_names_every_quantity_and_plot_and_quotes_a_real_message():
    assert all(f"`{name}" in MANUAL for name in (*OnSimulation.quantities, *OnPlane.quantities))
    assert all(f'`"{name}"`' in MANUAL for name in (*SCENES, *METHODS, *EXAMPLES, *PICTURES))
    for plot, method in METHODS.items():
        subject = OnTable(plot, method.example)
        assert all(f"`{name}()`" in MANUAL for name in subject.quantities)
        assert all(f"`{c.name}`" in MANUAL for c in (*subject.controls.values(), *method.controls))
    with pytest.raises(LessonError) as error:
        read_lesson("uniform.toml", EXAMPLE.replace("{ density", "{ densty", 1).encode())
    assert str(error.value) in MANUAL


def test_the_answers_to_the_exercises():
    def table(b=3, variance=0.25, **others):
        return simulate(GaussianKernel(b=b), NormalDensity(variance=variance), **others).table

    def first_m(limit):
        bounds = ((m, table(m=int(m), n_components=5, n_held_out=10).theorem6[5]) for m in M.stops)
        return next(pair for pair in bounds if pair[1] < limit)

    paper, uniform = table(), Simulation.from_values({"density": "uniform"}).run().table
    bound = simulate(GaussianKernel(b=3), NormalDensity(variance=0.25)).guarantees().held_out_bound
    train, expected = paper.train_residual[15], paper.expected_residual[15]
    truths = [
        [paper.process_tail[1], *((t.process_tail < 0.01).idxmax() for t in (paper, table(b=30)))],
        [table(b=0.75, variance=1).process_eigenvalue[1]],
        [t.gram_eigenvalue[15] / t.process_eigenvalue[15] for t in (paper, uniform)],
        [*first_m(1), first_m(0.1)[0]],
        [train, expected, round(expected / train, -2)],
        [(bound < 0.01).idxmax(), bound[bound < 0.01].iloc[0]],
        [paper.theorem6[5], table(delta=0.001).theorem6[5]],
    ]
    check_answers(1, truths)


def check_answers(which, truths):
    answers = re.split(r"\n\d\. ", MANUAL.split("## Answers")[which].split("\n## ")[0])[1:]
    for answer, numbers in zip(answers, truths, strict=True):
        written = [Decimal(text.replace(",", "")) for text in re.findall(r"\*\*(.+?)\*\*", answer)]
        assert [Decimal(float(x)).quantize(w) for x, w in zip(numbers, written, strict=True)] == written


@pytest.mark.parametrize("plot", SCENES)
@pytest.mark.parametrize(
    "values",
    [{"centered": True}, {"kernel": "linear"}, {"components": 1}, {"m": 10, "b": 0.03, "variance": 0.03}],
    ids=["centred", "unbounded", "one component", "underflow"],
)
def test_a_scene_has_a_sentence_wherever_the_student_goes(plot, values):
    sentence = SCENES[plot](CORE, Simulation.from_values(values), 15).sentence
    assert sentence
    assert not re.search(r"\b(nan|inf)\b", sentence)


def test_two_plots_are_called_the_same_only_when_they_are():
    paper, scaled, other = (
        Simulation.from_values(v) for v in ({}, {"b": 12, "variance": 0.0625}, {"b": 12, "variance": 0.06})
    )
    assert "are the same" in comparison(CORE, paper, scaled, "ab").sentence
    scene = comparison(CORE, paper, other, "ab")
    assert "are the same" not in scene.sentence
    assert len({tuple(figure.layout.yaxis.range) for figure in (plot.figure for plot in scene.plots)}) == 1


def fit_of(number, **changes):
    step = read_catalogue(None).lessons["statistics"].steps[number - 1]
    return step.subject.result(step.controls | changes, CORE)


def test_the_answers_to_the_exercises_on_statistics():
    moons = classify(example_table("moons"))
    counts = [moons.with_priors({"lower": prior}).confusion("kernel") for prior in (0.05, 0.95)]
    unrelated = relate(example_table("sine"), first=["x1"], second=["x3"])
    narrow = predict(example_table("parabola"), Choices(width=0.2, reg=1e-6))
    assert not unrelated.finding.positive
    truths = [
        [n for c in counts for n in (c.loc["lower", "upper"], c.loc["upper", "lower"])],
        unrelated.table.iloc[0, :2],
        [*narrow.table.iloc[0, :2], *fit_of(7).table.iloc[0, :2]],
    ]
    check_answers(2, truths)


def test_what_the_lesson_on_statistics_says_beyond_its_claims():
    rings, moons, searched, sine, noise, parabola = map(fit_of, (1, 2, 4, 5, 6, 7))
    assert np.bincount(rings.is_held_out).tolist() == [420, 180]
    flat = fit_of(1, width=10, reg=1).variates
    assert abs(np.corrcoef(flat["kernel"].T, flat["linear"].T)[0, 1]) > 0.9  # “Nearly linear”.

    assert moons.classes[0] == "lower"
    assert moons.shares == pytest.approx(0.5, abs=0.01)
    scores = [
        moons.models["kernel"].discriminant_.log_scores(moons.variates["kernel"], q)
        for q in (np.full(2, 0.5), moons.all_priors)
    ]
    assert np.subtract(*(scores[1] - scores[0]).T) == pytest.approx(np.log(95 / 5))

    model = searched.models["kernel"]
    assert (len(model.cv_results_), model.cv) == (30, 5)
    step = read_catalogue(None).lessons["statistics"].steps[3]
    width = step.subject.value("fitted_width", None, step.controls, CORE)
    assert model.kernel_.bandwidth == pytest.approx(width * moons.models["kernel"].kernel_.bandwidth)

    x1, x2 = (sine.column(name).to_numpy()[sine.is_held_out] for name in ("x1", "x2"))
    assert sine.table.loc["CCA", "held_out"] == pytest.approx(abs(np.corrcoef(x1, x2)[0, 1]))
    wave = fit_of(5, width=10, reg=1).variates
    assert abs(np.corrcoef(wave["kernel"][0][:, 0], wave["linear"][0][:, 0])[0, 1]) > 0.99

    assert round(sine.table.loc["KCCA", "training"], 2) == 0.89
    assert noise.choices == sine.choices
    assert (len(noise.first), len(noise.second), *np.bincount(noise.is_held_out)) == (5, 5, 210, 90)
    assert parabola.question == {"response": "y", "directions": 1, "slices": 10}
    assert fit_of(7, directions=5).models["linear"].n_components_ == 5


def test_the_sentence_of_a_prior_counts_the_rows_that_the_plot_rings():
    result = fit_of(2, prior=5)
    scene = table_scene(result, {"class": 1, "prior": 5})
    missed, added = map(int, re.search(r"misses (\d+) .* gives it (\d+)", scene.sentence).groups())
    ringed = next(trace for trace in scene.plots[0].figure.data if trace.meta == "wrong")
    assert missed > added
    assert missed + added == sum(x is not None for x in ringed.x)


def test_every_step_has_a_picture_before_its_answer_and_after():
    for lesson in read_catalogue(None).lessons.values():
        for step in lesson.steps:
            opening = step.subject.opening(step.controls, step.before, CORE)
            for scene in (opening, step.subject.scene(step.controls, step.controls, step.before, CORE)):
                assert scene.plots
                assert not any(map(nothing_drawn, (plot.figure for plot in scene.plots)))
            assert not opening.sentence


def test_the_earlier_boundary_is_that_of_the_earlier_prior():
    step = read_catalogue(None).lessons["statistics"].steps[1]

    def boundaries(values):
        figure = step.subject.scene(values, step.controls, step.before, CORE).plots[0].figure
        return {trace.meta: trace.y for trace in figure.data if "boundary" in trace.meta}

    now, earlier = boundaries(step.controls), boundaries(step.before)
    assert now["earlier_boundary"] == earlier.pop("boundary") != now["boundary"]
    assert not earlier


def test_the_plane_is_scikit_learns_kernel_pca():
    plane, points = Plane({"width": 4, "k": 7, "new_x": 6, "new_y": -2}, CORE), rings()[0]
    peer = KernelPCA(7, kernel="rbf", gamma=1 / 32).fit(points)
    gram, row = plane.kernel(points), plane.kernel(plane.point, points)
    residual = 1 - 2 * row.mean() + gram.mean() - np.square(peer.transform(plane.point)).sum()
    assert plane.eigenvalues[:7] == pytest.approx(peer.eigenvalues_ / 200)
    assert plane.residuals(plane.point)[0] == pytest.approx(residual)
    assert abs(plane.colours(1)[-1]) == pytest.approx(abs(peer.transform([[15, 15]])[0, 0]))

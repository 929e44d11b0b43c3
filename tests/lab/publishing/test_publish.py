"""The command, and the stops of a lesson's sliders. tests/browser/test_published.py opens the files."""

import math

import pytest

from kpca_lab.cli import main
from kpca_lab.lessons.catalogue import read_catalogue
from kpca_lab.publishing.dials import MAIN, dials_of

STEP = """
[[step]]
title = "T"
plot = "spectrum"
sliders = ["delta"]
question = "Q"
choices = ["a", "b"]
answer = "A"
explanation = "{nothing}"
claims = ["ratio(1) > 5"]
"""


def test_the_main_sliders_have_the_papers_example_and_share_their_products():
    b, variance, m, *_ = MAIN
    assert [len(dial.stops) for dial in MAIN] == [9, 9, 12, 4, 3]
    assert [dial.start for dial in MAIN] == [3, 0.25, 500, 0.05, 0]
    assert (len({x * y for x in b.stops for y in variance.stops}), m.stops[-1]) == (17, 100_000)


def test_a_lessons_sliders_stop_wherever_its_words_send_the_student():
    lessons = read_catalogue(None).lessons
    for lesson in lessons.values():
        for step in lesson.steps:
            dials = dials_of(step, 1 / len(lesson.steps))
            assert [dial.control.name for dial in dials] == list(step.sliders)[: len(dials)]
            assert dials or not step.sliders
            assert math.prod(len(dial.stops) for dial in dials) <= 720
    stops = {dial.control.name: dial.stops for dial in dials_of(lessons["paper"].steps[6], 1 / 9)}
    assert {100, 500, 2000} <= set(stops["m"])


def test_a_lecturers_mistakes_are_told_and_nothing_is_overwritten(tmp_path, capsys):
    lesson, page = tmp_path / "mine.toml", tmp_path / "mine.html"
    lesson.write_text(f'format = 1\ntitle = "Mine"\n{STEP}')
    command = ["publish", "--jobs", "1", "--lesson", str(lesson), "--output"]
    assert main([*command, str(page)]) == 0
    said = capsys.readouterr().err
    assert all(
        words in said for words in ("100%", "line 11: {nothing} is no placeholder", "line 12: the claim")
    )
    assert main([*command, str(page)]) == main([*command, str(lesson), "--overwrite"]) == 2
    assert lesson.read_text().startswith("format")


@pytest.mark.parametrize(
    ("content", "words"), [(None, "the lessons are first-look"), ("format = 2", "line 1")]
)
def test_a_lesson_that_does_not_open_is_refused(tmp_path, capsys, content, words):
    if content:
        (tmp_path / "x.toml").write_text(content)
    assert main(["publish", "--lesson", str(tmp_path / "x.toml"), "--output", str(tmp_path / "x.html")]) == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "x.html").exists()

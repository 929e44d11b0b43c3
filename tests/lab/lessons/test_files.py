"""A lecturer's files, right and wrong, and the page that shows them."""

import os
from html import unescape
from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from kpca_lab import settings
from kpca_lab.lessons.catalogue import read_catalogue
from kpca_lab.lessons.claims import PLACEHOLDER, read_term
from kpca_lab.lessons.lesson import LessonError, read_lesson
from support import pages
from support.machine import ROOT

TEXT = '''format = 1
title = "Mine"
[[step]]
title = "One"
text = """
[[step]]
plot = "only words"
"""
question = "Which?"
choices = ["This", "That"]
answer = "A"
plot = "bounds"

[[step]]
title = "Two"
question = "Is it large?"
choices = ["Yes", "No"]
answer = "B"
plot = "spectrum"
explanation = """It is
{process_eigenvalue(1)}."""
claims = [
  "ratio(1) > 0.5",
  "ratio(2) > 0.5",
]
[step.controls]
m = 200
centered = true
'''
MIXED = (
    TEXT
    + """kernel = "laplacian"
seed = 3

[[step]]
title = "Three"
question = "Related?"
choices = ["Yes", "No"]
answer = "A"
plot = "relation"
table = "sine"
first = ["x2"]
second = ["x1", "x3"]
controls = { kernel = "polynomial", degree = 3, reg = 0.01 }
sidebar = ["kernel", "seed"]
explanation = "It is {held_out_score()}."
claims = ["p_value() < 0.05"]
"""
)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ('table = "sine"', "", 32, "needs its “table”"),
        ('"sine"', '"sin"', 38, "did you mean sine?"),
        ('"relation"', '"relations"', 37, "did you mean relation?"),
        ('"relation"', '"bounds"', 38, 'table goes only with plot = "classes" or'),
        ('"relation"', '"response"', 39, 'first goes only with plot = "relation"'),
        ('["x2"]', '["y"]', 39, "“y” is not a numeric column of sine"),
        ('["x2"]', "[2]", 39, "list of names"),
        ('"x3"', '"x2"', 40, "cannot be in both sets"),
        ("reg = 0.01", "m = 100", 41, "“m” is not a control of the plot “relation”"),
        ('"polynomial"', '"brownian"', 41, "kernel must be one of"),
        ('"seed"]', '"prior"]', 42, "“prior” is not a control"),
        ("{held_out_score()}", "{ratio(1)}", 43, "not a quantity of the plot"),
        ("p_value()", "misses()", 44, "not a quantity of the plot"),
        ("p_value()", "p_value(1)", 44, "must set a control"),
        ("ratio(2) > 0.5", "p_value() > 0.5", 24, "not a quantity"),
        ("format = 1", "format = 2", 1, "format = 1"),
        ('"Two"', '"Two', 15, "not valid TOML"),
        ('title = "Two"', 'titel = "Two"', 15, "did you mean title?"),
        ('title = "Two"', "title = 2", 15, "in quotes"),
        ('answer = "B"', "", 14, "needs its “answer”"),
        ('answer = "B"', 'answer = "C"', 18, "letter: A, B"),
        ('["Yes", "No"]', '"Yes"', 17, "list of 2 to 6"),
        ('"spectrum"', '"spectra"', 19, "did you mean spectrum?"),
        ("it large", "it {ratio(1)}", 16, "only in the explanation"),
        ("{process_eigenvalue(1)}", "{process_eigenvalue(0)}", 21, "needs a k"),
        ("ratio(2) > 0.5", "print(2) > 0.5", 24, "not a quantity"),
        ("ratio(2) > 0.5", "ratio(2) >= 0.5", 24, "must compare"),
        ("ratio(2) > 0.5", "ratio(2) > 1/2", 24, "neither a number"),
        ('title = "Mine"', "", 1, "a lesson needs its “title”"),
        ('title = "Mine"', 'source = "Mine"', 2, "a lesson has no “source”"),
        ('title = "Two"', 'subject = "Two"', 15, "a step has no “subject”"),
        ('plot = "spectrum"', "", 14, "a step needs its “plot”"),
        ('["Yes", "No"]', '["Yes"]', 17, "list of 2 to 6"),
        ('["p_value() < 0.05"]', '"p_value() < 0.05"', 44, "list of 0 to 20"),
        ('plot = "bounds"', 'plot = "bounds"\ncontrols = 3', 13, "must be a table"),
        ("m = 200", "m = 2", 27, "m must be a whole number"),
        ('plot = "bounds"', 'plot = "bounds"\nbefore = { m = 20 }', 13, "only with"),
    ],
)
def test_a_mistake_is_placed(old, new, line, words):
    with pytest.raises(LessonError, match=rf"^mine\.toml, line {line}: ") as error:
        read_lesson("mine.toml", MIXED.replace(old, new).encode())
    assert words in str(error.value)


def test_a_folder_gives_its_good_lessons_and_names_the_rest(tmp_path):
    folder = tmp_path / "lessons"
    folder.mkdir()
    (folder / "windows.toml").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    (folder / "latin.toml").write_bytes(TEXT.replace("Mine", "Café").encode("latin-1"))
    (folder / "large.toml").write_text(TEXT + "#" * 50_000)
    (folder / "nested.toml").write_text("a = " + "[" * 5000)
    (tmp_path / "outside.toml").write_text(TEXT)
    (folder / "out.toml").symlink_to(tmp_path / "outside.toml")
    (folder / "in.toml").symlink_to(folder / "windows.toml")
    (folder / "loop.toml").symlink_to(folder / "loop.toml")
    os.mkfifo(folder / "pipe.toml")
    catalogue = read_catalogue(folder)
    assert list(catalogue.lessons) == ["first-look", "paper", "real-data", "statistics", "in", "windows"]
    assert set(catalogue.mistakes) == {"latin", "large", "nested", "out", "loop", "pipe"}
    assert "line 2: this is not UTF-8" in catalogue.mistakes["latin"]
    assert "outside the lessons folder" in catalogue.mistakes["out"]
    assert list(read_catalogue(tmp_path / "gone").lessons) == [
        "first-look",
        "paper",
        "real-data",
        "statistics",
    ]

    (folder / "latin.toml").write_text(TEXT)
    assert read_catalogue(folder).lessons["latin"].steps[1].controls["m"] == 200


@pytest.fixture
def visit(tmp_path, monkeypatch):
    monkeypatch.setattr(settings, "settings", lambda: settings.Settings(lessons_folder=tmp_path))

    def run(**query):
        app = AppTest.from_file(ROOT / "pages" / "lessons.py", default_timeout=60)
        app.query_params.update(query)
        return app.run()

    return run


def shown(app):
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html"))


def test_a_step_asks_then_reveals_and_its_link_asks_again(visit):
    app = visit(step="4")
    assert "Halving every distance" not in shown(app)
    app.button("predict_3").click().run()
    assert "As you predicted: Neither moves." in shown(app)
    assert "are the same" in app.main.markdown[0].value
    assert "Halving every distance" not in shown(visit(**app.query_params))

    app.button("new_sample").click().run()
    assert "are the same" not in app.main.markdown[0].value
    assert "follow your seed" in shown(app)
    app.button("restore").click().run()
    assert "are the same" in app.main.markdown[0].value

    app.button("next").click().run()
    values = app.session_state["control_state"].values
    assert (values["b"], values["m"]) == (3, 50_000)
    assert "Step 5 of 9" in shown(app)


def test_a_short_link_takes_the_steps_controls_and_a_whole_one_its_own(visit, tmp_path):
    (tmp_path / "mine.toml").write_text(TEXT)
    app = visit(lesson="mine", step="2", seed="7")
    values = app.session_state["control_state"].values
    assert (values["m"], values["centered"], values["seed"]) == (200, True, 7)
    app.toggle("centered").set_value(False).run()
    assert visit(**app.query_params).session_state["control_state"].values["centered"] is False


def test_a_lecturers_words_stay_words_and_a_false_claim_is_flagged(visit, tmp_path):
    text = TEXT.replace("ratio(2) > 0.5", "ratio(2) > 5")
    for word in ("Mine", "Two", "Is it large?", "No", "It is"):
        text = text.replace(word, "<img src=x> ![a](y)")
    (tmp_path / "mine.toml").write_text(text)
    app = visit(lesson="mine", step="2")
    for _ in range(2):
        assert "<img" not in shown(app)
        assert "&lt;img src=x&gt; ![a](y)" in shown(app)
        assert not any("![a]" in e.value for e in [*app.markdown, *app.caption])
        assert not any("![a]" in button.label for button in app.button)
        if app.main.markdown:
            break
        app.button("predict_0").click().run()
    assert "mine.toml, line 24: the claim ratio(2) &gt; 5 is false" in shown(app)


def test_a_step_that_does_not_exist_says_so(visit):
    page = shown(visit(step="10"))
    assert "from 1 to 9" in page
    assert "Step 1 of 9" in page


@pytest.mark.parametrize("name", ["mine", "paper"])
def test_the_link_to_a_broken_lesson_is_kept_until_it_is_mended(visit, tmp_path, name):
    (tmp_path / f"{name}.toml").write_text("format = ")
    link = {"lesson": name, "step": "2", "seed": "7"}
    app = visit(**link)
    assert f"{name}.toml, line 1" in shown(app)
    assert "Step 1" not in shown(app)
    assert query_of(app) == link
    (tmp_path / f"{name}.toml").write_text(TEXT.replace("It is", "It is {ratoi}, {0, 1} or"))
    app.button("retry").click().run()
    assert "Step 2 of 2" in shown(app)
    assert shown(app).count("is no placeholder") == shown(app).count("{ratoi} is no placeholder") == 1
    assert link.items() <= query_of(app).items()
    assert "no lesson called" in shown(visit(lesson="../x"))


def query_of(app):
    return {name: value if isinstance(value, str) else value[-1] for name, value in app.query_params.items()}


def test_each_kind_of_step_keeps_its_own_kernel_seed_and_link(visit, tmp_path):
    (tmp_path / "mine.toml").write_text(MIXED)
    app = visit(lesson="mine", step="2")
    simulating, simulation = query_of(app), dict(app.session_state["control_state"].values)
    app.button("next").click().run()
    assert query_of(app) | {"edition": ""} == {"lesson": "mine", "step": "3", "seed": "0", "edition": ""}
    assert app.selectbox("kernel").value == "polynomial"

    app.selectbox("kernel").set_value("gaussian").run()
    app.button("new_sample").click().run()
    assert app.session_state["control_state"].values == simulation
    assert visit(**query_of(app)).selectbox("kernel").value == "gaussian"
    assert visit(lesson="mine", step="3", seed="7").selectbox("kernel").value == "polynomial"

    app.button("back").click().run()
    assert query_of(app) == simulating
    assert app.selectbox("kernel").value == "laplacian"


def test_the_browsers_back_button_restores_a_step_whose_link_has_the_same_controls(visit):
    app = visit(lesson="statistics", step="1")
    app.button("next").click().run()
    app.button("reveal").click().run()
    app.button("next").click().run()
    app.query_params["step"] = "2"
    assert "With a prior of 95%" in app.run().main.markdown[0].value
    assert "follow your" not in shown(app)


def test_a_second_try_is_indicative_and_the_full_page_gives_the_same_finding(visit, tmp_path):
    (tmp_path / "mine.toml").write_text(MIXED)
    app = visit(lesson="mine", step="3")
    app.button("reveal").click().run()
    assert "indicative" not in app.main.markdown[0].value
    app.button("new_sample").click().run()
    heading, detail = app.main.markdown[0].value.split(".** ")
    assert heading.endswith("(indicative only)")

    path, query = app.get("link_button")[0].proto.url.split("?")
    full = pages.visit(path, **dict(parse_qsl(query)))
    assert f"(indicative only)</b>{detail}" in unescape(shown(full))


def test_settings_that_give_no_fit_are_named(visit):
    app = visit(lesson="statistics", step="2")
    app.button("reveal").click().run()
    app.query_params["class"] = "3"
    app.run()
    assert "class must be from 1 to 2" in shown(app)
    app.button("restore").click().run()
    assert "With a prior of 95%" in app.main.markdown[0].value


def steps_of_every_lesson():
    return [
        (name, at) for name, lesson in read_catalogue(None).lessons.items() for at in range(len(lesson.steps))
    ]


@pytest.mark.parametrize(("name", "index"), steps_of_every_lesson())
def test_a_reveal_draws_the_settings_that_the_answer_speaks_of(visit, name, index):
    step = read_catalogue(None).lessons[name].steps[index]
    app = visit(lesson=name, step=str(index + 1))
    state = app.session_state[f"control_state{step.subject.scope}"]
    assert step.asked_at.items() <= state.values.items()
    for slider in {*step.sliders} & {"width", "m", "seed", "prior"}:  # The student plays before answering.
        state.edit(step.subject.controls[slider], 2 if slider == "width" else 20)
    app.button("reveal").click().run()
    assert step.controls.items() <= state.values.items()
    # The explanation opens on what is drawn: now, or before. A colour map shows every place of the star.
    for term in PLACEHOLDER.findall(step.explanation)[:1]:
        changes = read_term(term, step.subject).changes
        quoted = {key: value for key, value in changes.items() if key not in ("new_x", "new_y")}
        assert quoted.items() <= (step.before or {}).items()


def test_the_first_lesson_opens_first_and_reveals_wide_bumps(visit):
    assert query_of(visit())["lesson"] == "first-look"
    for number in "235":
        app = visit(lesson="first-look", step=number)
        values = app.session_state["control_state of a lesson's plane"].values
        assert values["width"] == 3
        app.button("reveal").click().run()
        assert values["width"] >= 10


def test_a_reload_follows_an_edited_step_and_otherwise_keeps_the_student_s_settings(visit, tmp_path):
    (tmp_path / "mine.toml").write_text(TEXT)
    link = query_of(visit(lesson="mine", step="2")) | {"b": "7"}
    assert (query_of(visit(**link))["b"], link["m"]) == ("7", "200")
    (tmp_path / "mine.toml").write_text(TEXT.replace("m = 200", "m = 50"))
    assert query_of(visit(**link))["m"] == "50"


@pytest.mark.parametrize("word", ["beta", "frac", "rho", "theta", "nu"])
def test_a_backslash_that_toml_would_swallow_is_an_error(word):
    def read(question):
        return read_lesson("mine.toml", TEXT.replace('"Which?"', question).encode()).steps[0].question

    with pytest.raises(LessonError, match=rf"line 9: TOML reads the start of .{word}"):
        read(f'"Is \\{word} large?"')
    assert read(f"'Is \\{word} large?'") == read(f'"Is \\\\{word} large?"') == f"Is \\{word} large?"
    assert read('"Which\\nnow?"') == "Which now?"

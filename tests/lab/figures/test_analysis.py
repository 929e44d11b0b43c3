import re
from xml.etree import ElementTree

import numpy as np
import plotly.graph_objects as go
import pytest

from kpca_lab.figures import analysis as figures
from kpca_lab.figures import analysis as scores
from kpca_lab.figures import parts
from kpca_lab.figures.svg import figure_svg
from kpca_lab.takeaway.analysis import AnalysisExport
from support.analyses import AWKWARD, awkward_analysis, numbers_analysis

SVG = "{http://www.w3.org/2000/svg}"
POINTS = np.random.default_rng(0).normal(size=(80, 2))


def texts(figure):
    return [element.text for element in ElementTree.fromstring(figure_svg(figure)).iter(f"{SVG}text")]


@pytest.mark.parametrize(
    "choices", [{"keep": 0.5}, {"kernel": "linear", "centered": True}, {"components": 1, "b": 1e6}]
)
def test_every_figure_is_valid_and_its_svg_has_its_words(choices):
    for figure in AnalysisExport(numbers_analysis(POINTS, **choices)).figures.values():
        checked, words = go.Figure(figure.to_dict()), texts(figure)
        assert checked.layout.xaxis.title.text in words
        wanted = [
            trace.name or trace.text[0]
            for trace in checked.data
            if (checked.layout.showlegend and trace.showlegend is not False) or not trace.name
        ] + [shape.label.text for shape in checked.layout.shapes]
        assert {text for text in wanted if "<" not in text} <= set(words)


def test_the_residuals_are_the_tables_and_each_bound_is_marked():
    analysis = numbers_analysis(POINTS, keep=0.5, centered=False)
    figure = figures.residuals_figure(analysis)
    traces = {trace.meta: trace for trace in figure.data}
    for column in ("train_residual", "held_out_residual", "theorem6", "split_bound", "held_out_bound"):
        assert list(traces[column].y) == analysis.table[column].tolist()
    assert list(traces["verdict_bound"].y) == analysis.verdict.bound.tolist()
    assert traces["target"].y[0] == pytest.approx(0.5)
    assert traces["theorem6"].name.endswith(": indicative")
    assert traces["held_out_bound"].name.endswith(": valid")
    assert figure.layout.shapes[-1].x0 == analysis.verdict.certified
    retuned = figures.residuals_figure(numbers_analysis(POINTS, retuned=True))
    assert not any("valid" in trace.name for trace in retuned.data)


def test_an_svg_puts_points_where_a_log_axis_should_and_leaves_gaps():
    trace = parts.curve("gram_eigenvalue", [1, 2, 3, 4], [1, 0.1, np.nan, 1e-4], showlegend=False)
    figure = parts.figure([trace], xaxis=parts.k_axis(4), yaxis=parts.log_axis("y", [1, 1e-4]))
    svg = figure_svg(figure)
    marks = [use for use in ElementTree.fromstring(svg).iter(f"{SVG}use") if "#d55e00" in use.get("style")]
    x, y = (np.diff([float(mark.get(name)) for mark in marks]) for name in "xy")
    assert (x[1] / x[0], y[1] / y[0]) == pytest.approx((2, 3))
    assert "10⁻⁴" in texts(figure)
    assert svg == figure_svg(figure)


def test_the_users_text_stays_text():
    analysis = awkward_analysis(label="<b>$x$</b>")
    figure = figures.scores_figure(analysis, analysis.scores(), colour="<b>$x$</b>")
    assert not any(re.search("[<$]", trace.name) for trace in figure.data)
    assert {*AWKWARD, "<b>$x$</b>"} <= set(texts(figure))


def test_a_thinned_plot_says_so_and_keeps_each_rows_colour(monkeypatch):
    monkeypatch.setattr(scores, "MOST_POINTS", 30)
    analysis = awkward_analysis()
    table = analysis.scores()
    figure = figures.scores_figure(analysis, table, colour="score_1")
    (trace,) = figure.data
    assert "a random 30 of the 70 rows" in figure.layout.xaxis.title.text
    theirs = dict(zip(table["score_1"], analysis.data.frame["score_1"][table["row"]], strict=True))
    assert list(trace.marker.color) == [theirs[x] for x in trace.x]
    assert "<image" not in figure_svg(figure)


def test_every_row_is_drawn_when_there_are_more_values_than_colours():
    analysis = awkward_analysis()
    figure = figures.scores_figure(analysis, analysis.scores(), colour="row")
    assert sum(len(trace.x) for trace in figure.data) == 70
    assert figure.data[0].name == "(60 other values)"

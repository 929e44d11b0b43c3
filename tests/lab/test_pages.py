"""The pages without a browser. What needs one, such as the sliders, is in tests/browser/."""

import subprocess
import sys

import pytest
from streamlit.testing.v1 import AppTest

from support.machine import ROOT


def run(page, **query):
    app = AppTest.from_file(ROOT / "pages" / f"{page}.py", default_timeout=60)
    app.query_params.update(query)
    return app.run()


@pytest.mark.parametrize(("page", "plots"), [("spectrum", 3), ("residuals", 2)])
@pytest.mark.parametrize(
    "query",
    [
        {"m": "10", "components": "100", "delta": "0.001", "rounding": "true"},
        {"b": "100", "variance": "10", "m": "100", "linear": "true", "rounding": "true"},
        {"b": "0.03", "variance": "0.03", "m": "2000", "components": "100", "deep": "true"},
        {"components": "1", "held_out": "100", "delta": "0.5", "seed": "4294967295"},
    ],
    ids=["few points", "flat", "underflow", "one component"],
)
def test_the_corners_give_plots_and_a_sentence(page, plots, query):
    app = run(page, **query)
    assert not app.exception
    assert not app.warning
    assert len(app.get("plotly_chart")) == plots
    sentence = app.markdown[0].value
    assert sentence.startswith("**")
    assert not {"nan", "inf"} & set(sentence.replace(",", " ").replace(".", " ").split())


def test_the_entry_point_leaves_numpy_until_its_threads_are_set():
    code = "import sys, app; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0

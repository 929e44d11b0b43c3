"""What a step on an example table reveals: the figures and the finding of its method's page."""

from collections.abc import Callable, Mapping
from typing import Any

import plotly.graph_objects as go

from kpca_lab.figures.classes import classes_figure
from kpca_lab.figures.methods import response_figure, variates_figure, verdict_figure
from kpca_lab.lessons.scenes import Scene
from kpca_lab.lessons.trials import chosen_class, mistakes
from kpca_lab.method_controls import PRIOR
from kpca_lab.methods import Classification, Comparison, Prediction, Relation
from kpca_lab.methods.comparison import KINDS

_VIEWS: dict[type, tuple[Callable[[Any, str], go.Figure], str]] = {
    Classification: (classes_figure, "the held-out rows by class, and the boundary"),
    Relation: (variates_figure, "the first pair of variates"),
    Prediction: (response_figure, "the held-out responses along the directions"),
}


def trial_scene(result: Comparison, values: Mapping[str, Any]) -> Scene:
    """The kernel method's view, the linear one's, and their scores. The examples hold no user's text."""
    (view, alt), finding = _VIEWS[type(result)], result.finding
    figures = {f"{result.names[kind]}: {alt}": view(result, kind) for kind in KINDS}
    figures[f"{result.measure}, training against held out"] = verdict_figure(result)
    # The page's title is a question that a step does not ask, so its “Yes” would answer the wrong one.
    heading = finding.heading.removeprefix("Yes: ").replace("Yes, they", "They")
    detail = finding.detail
    if isinstance(result, Classification) and values[PRIOR.name]:
        name = chosen_class(result, values)
        (missed, added), (own, other) = mistakes(result, name), result.table["held_out"]
        heading = (
            f"With a prior of {values[PRIOR.name]}% for “{name}”, KFDA misses {missed} of that class's "
            f"held-out rows, and gives it {added} of the others"
        )
        detail = f"Its accuracy on these rows, as they come, is {own:.1%}. LDA's is {other:.1%}."
    return Scene(figures, f"**{heading}{result.caveat}.** {detail}")

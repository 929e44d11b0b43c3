"""The controls of the normality experiment."""

from kpca_core.ellipticity import LEAST_POINTS
from kpca_lab.controls import Choice, Number

DRAWN = Choice(
    "drawn",
    "Kernel projections drawn",
    "The shares count both kinds, whichever is drawn.",
    (("random", "Random directions"), ("components", "First three components")),
)
PROJECTION = Number(
    "projection",
    "Projection drawn",
    "The Q–Q plots show this one, and the scatter plots pair it with the next. The shares count them all.",
    low=1,
    high=200,
    default=1,
    whole=True,
    log=False,
    always_linked=False,
)
ROWS = Number(
    "rows",
    "Rows in each set",
    "At most this many training rows, and as many held out. With more, the tests notice smaller departures.",
    low=LEAST_POINTS,
    high=300,
    default=200,
    whole=True,
    always_linked=False,
)

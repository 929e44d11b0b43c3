"""The controls of the page about the kernel's space of functions."""

from dataclasses import replace

from kpca_core.kernels import KERNELS
from kpca_lab import method_controls
from kpca_lab.controls import Choice, Number
from kpca_lab.space import COMPONENTS

RESPONSE = replace(method_controls.RESPONSE, help="The column that the sum of the bumps is fitted to.")
SHAPE = Choice(
    "bump_shape",
    "Bump shape",
    "The kernel. A bump with a sharper peak has eigenvalues that fall more slowly, so wiggles cost less.",
    tuple((name, KERNELS[name].label) for name in ("gaussian", "laplacian", "matern32", "matern52")),
)
BUMPS = Number(
    "bumps",
    "Bumps",
    "How many bumps there are. They sit on values of the column, at evenly spaced ranks.",
    low=1,
    high=60,
    default=10,
    whole=True,
    log=False,
    always_linked=False,
)
BUMP_WIDTH = Number(
    "bump_width",
    "Bump width ÷ median",
    "The bandwidth h, as a multiple of the median distance between the column's values.",
    low=0.03,
    high=3,
    default=0.3,
    always_linked=False,
)
PENALTY = Number(
    "penalty",
    "Penalty on the norm",
    "The weights minimise the mean squared error plus this times ‖g‖². More of it buys a smaller norm.",
    low=0.000001,
    high=1,
    default=0.01,
    always_linked=False,
)
PROBE = Number(
    "probe",
    "Probe z (% of range)",
    "Where the function is read off, by an inner product with one more bump.",
    low=0,
    high=100,
    default=30,
    whole=True,
    log=False,
    always_linked=False,
)
EIGENFUNCTION = Number(
    "eigenfunction",
    "Eigenfunction k",
    "Which eigenfunction is drawn and priced.",
    low=1,
    high=COMPONENTS,
    default=12,
    whole=True,
    log=False,
    always_linked=False,
)
FIT = (SHAPE, BUMPS, BUMP_WIDTH, PENALTY)

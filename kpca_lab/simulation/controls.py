"""The controls of a simulation."""

from dataclasses import replace

from kpca_core.densities import DENSITIES, DENSITY_PARAMETERS
from kpca_core.kernels import KERNEL_PARAMETERS
from kpca_lab.analysis import controls as of_tables
from kpca_lab.controls import Choice, Count, Number, Setting, Switch
from kpca_lab.reading import EXAMPLES

UPLOAD = "upload"  # Stands beside the examples' names.
SHARED = "shared/"  # Goes before the name of a file in the data folder.


class _Densities(Choice):
    """A link may also name a table that is not built in."""

    def parse(self, text: str) -> str:
        return text if text == UPLOAD or text.startswith(SHARED) else super().parse(text)


KERNEL = of_tables.ANY_KERNEL
DENSITY = _Densities(
    "density",
    "Density",
    "What the points are drawn from. A table's rows stand for the whole population. Your own is listed once "
    "you have confirmed it on “Your data”. Only what suits the kernel is listed.",
    (
        *((name, density.label) for name, density in DENSITIES.items()),
        *((name, f"Table: {example.label}") for name, example in EXAMPLES.items()),
    ),
)
# Whatever shapes any kernel or density. A link always names the two of the paper's example.
PARAMETERS = {
    name: Number.of(parameter, always_linked=name in ("b", "variance"))
    for name, parameter in (KERNEL_PARAMETERS | DENSITY_PARAMETERS).items()
}
B, VARIANCE = PARAMETERS["b"], PARAMETERS["variance"]
M = Number(
    "m",
    "Sample size m",
    "How many points kernel PCA is fitted to. A larger m extends the same sample.",
    low=10,
    high=1_000_000,
    default=500,
    whole=True,
    always_linked=True,
)
DELTA = Number(
    "delta",
    "Failure probability δ",
    "Each bound may fail on at most this share of samples. A smaller δ loosens the bounds, "
    "and changes nothing else.",
    low=0.001,
    high=0.5,
    default=0.05,
    always_linked=True,
)
COMPONENTS = Count(
    "components",
    "Components",
    "The largest k that is computed. A sample of m points has at most m components.",
    high=100,
    default=60,
    always_linked=True,
)
HELD_OUT = Number(
    "held_out",
    "Held-out points",
    "How many fresh points, unseen by the fit, the held-out residual is averaged over.",
    low=100,
    high=20_000,
    default=2_000,
    whole=True,
    always_linked=True,
)
SEED = replace(of_tables.SEED, help="Draw other points. Nothing else changes the seed.")
CENTERED = Switch(
    "centered",
    "Centred",
    "Subtract the mean in feature space first, as ordinary PCA and scikit-learn do, so that the components "
    "describe the spread about the mean. Off, they pass through the origin, as in the paper. "
    "Theorem 6 is stated only for that uncentred case.",
)
DEEP = Switch("deep", "Deep tail", "Show every computed component, however small.")


KEPT = Count(
    "k",
    "Components kept, k",
    "How many of the sample's axes the points are projected on.",
    high=40,
    default=5,
    always_linked=True,
)

SIMULATION: tuple[Setting, ...] = (
    KERNEL,
    DENSITY,
    *PARAMETERS.values(),
    M,
    DELTA,
    COMPONENTS,
    HELD_OUT,
    SEED,
    CENTERED,
)

LOG_LOG = Switch("log_log", "Log-log", "Put k on a log axis too, where a power law is a straight line.")
EVERY_CURVE = Switch("all_curves", "All curves", "Show every residual and bound, and not only the main four.")
ESTIMATE = Switch(
    "estimate",
    "Estimate the tail",
    "Estimate the process tail from this sample alone, as for a table of your own, and hold it "
    "against the truth.",
)

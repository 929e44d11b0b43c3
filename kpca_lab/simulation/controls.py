"""The controls of a simulation."""

from kpca_core.densities import DENSITIES, DENSITY_PARAMETERS
from kpca_core.kernels import KERNEL_PARAMETERS, KERNELS
from kpca_lab.controls import Choice, Count, Number, Setting, Switch

KERNEL = Choice(
    "kernel",
    "Kernel",
    "A function of your own works in Python only, as `kpca_core.kernels.FunctionKernel`, "
    "because a page must not run a visitor's code.",
    tuple((name, kernel.label) for name, kernel in KERNELS.items()),
)
DENSITY = Choice(
    "density",
    "Density",
    "What the points are drawn from. Only the densities that suit the kernel are listed: the Brownian kernel "
    "needs x ≥ 0, and a polynomial one needs moments that the heavy tail lacks.",
    tuple((name, density.label) for name, density in DENSITIES.items()),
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
SEED = Number(
    "seed",
    "Seed",
    "Draw other points. Nothing else changes the seed.",
    low=0,
    high=2**32 - 1,
    default=0,
    whole=True,
    always_linked=True,
)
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

"""One name, colour, dash and marker for each quantity, wherever it is drawn.

The hues follow Okabe and Ito's palette for colour-blind readers, and stand out on white and on
near-black. What belongs to the process is blue, and what belongs to the sample is vermilion.
"""

from dataclasses import dataclass

from kpca_core.guarantees.records import BOUNDS, LineStyle

BLUE = "#1680C4"
VERMILION = "#D55E00"
GREEN = "#009E73"
PURPLE = "#C46A9E"
GOLD = "#B8860B"
GREY = "#808495"
_HUES = {"blue": BLUE, "vermilion": VERMILION, "green": GREEN, "purple": PURPLE, "gold": GOLD, "grey": GREY}
_HUES["violet"] = "#7B5FD0"
SHADE = "rgba(128, 132, 149, 0.18)"


LOOKS = [
    (BLUE, "circle"),
    (VERMILION, "triangle-up"),
    (GREEN, "square"),
    (PURPLE, "diamond"),
    (GOLD, "triangle-down"),
    ("#56B4E9", "square-open"),
    ("#E69F00", "circle-open"),
    ("#7B5FD0", "triangle-up-open"),
    ("#CC3355", "star"),
    ("#7A9A2E", "diamond-open"),
]


@dataclass(frozen=True)
class Style:
    name: str
    colour: str
    dash: str = "solid"
    marker: str = "circle"
    width: float = 2
    hatch: str = ""  # The pattern of a bar.


def _of_bound(line: LineStyle) -> Style:
    return Style(line.legend, _HUES[line.hue], line.dash, line.marker, line.width)


STYLES = {
    **{name: _of_bound(bound.line) for name, bound in BOUNDS.items()},
    "process_eigenvalue": Style("Process λ<sub>k</sub>", BLUE, "dash", "square-open"),
    "gram_eigenvalue": Style("Gram μ<sub>k</sub>", VERMILION),
    "typical_eigenvalue": Style("Predicted μ<sub>k</sub>", PURPLE, "dashdot", width=2.5),
    "forecast": Style("Forecast", PURPLE, "dashdot", "diamond", 2.5),
    "population": Style("Population", GREY),
    "ratio": Style("Ratio μ<sub>k</sub>/λ<sub>k</sub>", GREEN, marker="triangle-down"),
    "plain_eigenvalue": Style("Ordinary floating point", GREY, marker="x-thin-open"),
    "plain_negative": Style("Ordinary, but negative", GREY, marker="line-ew-open"),
    "held_out_residual": Style("Held-out residual", GREEN, "dot", "triangle-up"),
    "expected_residual": Style("Expected residual", PURPLE, marker="diamond"),
    "train_residual": Style("Training residual", VERMILION),
    "process_tail": Style("Process tail", BLUE, "dash", "square-open"),
    "estimated_tail": Style("Estimated process tail", BLUE, "solid", "diamond", 2.5),
    "effective_dimension": Style("Effective dimension", VERMILION),
    "confidence_term": Style("Confidence", GOLD),
    "complexity_term": Style("Complexity", GREY, hatch="/"),
    "train_term": Style("Training", VERMILION, hatch="."),
    "trivial_bound": Style("Trivial, R²", BLUE, "longdashdot"),
    "verdict_bound": Style("Verdict's bound", PURPLE, marker="square", width=2.5),
    "target": Style("Target", GREY, "dash", width=1.5),
    "numerical_error": Style("Numerical error", GREY, marker="line-ew-open", width=1.5),
    "stable": Style("Stable", BLUE),
    "unstable": Style("Not stable", VERMILION, marker="x-thin-open"),
    "near_tie": Style("Near-tie with the next", GOLD, marker="diamond-open"),
    "shortfall": Style("Shortfall", BLUE, marker="square"),
    "surplus": Style("Negative shortfall (its size)", VERMILION, marker="circle-open"),
    "optimism": Style("Expected − training", PURPLE, marker="diamond"),
    "train_captured": Style("Sample, its own axes", VERMILION),
    "train_on_process": Style("Sample, process axes", GREEN, "dot", "x-thin-open"),
    "process_captured": Style("Density, process axes", BLUE, "dash", "square-open"),
    "expected_captured": Style("Density, sample axes", PURPLE, marker="diamond"),
    "overfit": Style("Overfit (≥ 0)", VERMILION, marker="circle-open"),
    "chance": Style("Chance (±)", GREEN, "dot", "x-thin-open"),
    "misalignment": Style("Misalignment (≥ 0)", PURPLE, marker="diamond"),
    "captured_norm": Style("Captured, f(z)", PURPLE),
    "squared_norm": Style("All there is, κ(z, z)", BLUE, "longdashdot"),
    "norm": Style("Computed norm of f", VERMILION),
    "root_k": Style("√k", GREY, "dash"),
    "density": Style("Density p(x)", BLUE, "dash"),
    "sample": Style("Sample", VERMILION, marker="line-ns-open"),
    "kernel": Style("Kernel κ(0, x)", PURPLE),
    "training": Style("Training", VERMILION),
    "held_out": Style("Held out", GREEN, "dot", "triangle-up"),
    "held_out_interval": Style("95% interval", GREEN, width=5),
    "chance_range": Style("Within chance", GREY, width=14),
    "shuffled": Style("Shuffled", GREY, width=1),
    "fitted": Style("Fitted line", PURPLE),
    "boundary": Style("Boundary", GREY, width=2.5),
    "wrong": Style("Wrong", GREY, marker="circle-open"),
    "new_row": Style("New", BLUE),
    "alarm": Style("Alarm", PURPLE, marker="diamond"),
    "other_alarm": Style("Alarm for another cause", PURPLE, marker="diamond-open"),
    "not_checked": Style("Not checked", GREY, marker="x-thin-open"),
    "limit": Style("Limit", GREEN, width=2.5),
    "training_limit": Style("Limit from the training rows", VERMILION, "dash"),
    "original": Style("Before", GREY, marker="circle-open"),
    "rebuilt": Style("Rebuilt", BLUE),
    "kernel_method": Style("Kernel method", PURPLE, marker="diamond"),
    "linear_method": Style("Linear method", GREY, marker="square-open"),
}

"""One name, colour, dash and marker for each quantity, wherever it is drawn.

The hues follow Okabe and Ito's palette for colour-blind readers, and stand out on white and on
near-black. What belongs to the process is blue, and what belongs to the sample is vermilion.
"""

from dataclasses import dataclass

BLUE = "#1680C4"
VERMILION = "#D55E00"
GREEN = "#009E73"
PURPLE = "#C46A9E"
GOLD = "#B8860B"
GREY = "#808495"
SHADE = "rgba(128, 132, 149, 0.18)"


@dataclass(frozen=True)
class Style:
    name: str
    colour: str
    dash: str = "solid"
    marker: str = "circle"
    width: float = 2
    hatch: str = ""  # The pattern of a bar.


STYLES = {
    "process_eigenvalue": Style("Process λ<sub>k</sub>", BLUE, "dash", "square-open"),
    "gram_eigenvalue": Style("Gram μ<sub>k</sub>", VERMILION),
    "ratio": Style("Ratio μ<sub>k</sub>/λ<sub>k</sub>", GREEN, marker="triangle-down"),
    "plain_eigenvalue": Style("Ordinary floating point", GREY, marker="x-thin-open"),
    "plain_negative": Style("Ordinary, but negative", GREY, marker="line-ew-open"),
    "theorem6": Style("Theorem 6", GOLD, marker="triangle-down", width=3),
    "held_out_residual": Style("Held-out residual", GREEN, "dot", "triangle-up"),
    "expected_residual": Style("Expected residual", PURPLE, marker="diamond"),
    "train_residual": Style("Training residual", VERMILION),
    "process_tail": Style("Process tail", BLUE, "dash", "square-open"),
    "confidence_term": Style("Confidence", GOLD),
    "complexity_term": Style("Complexity", GREY, hatch="/"),
    "train_term": Style("Training", VERMILION, hatch="."),
    "trivial_bound": Style("Trivial, R²", BLUE, "longdashdot"),
    "refined_bound": Style("Refined (ours)", GOLD, "dash", "triangle-left-open"),
    "split_bound": Style("Split (ours)", GREY, "dashdot", "star"),
    "held_out_bound": Style("Held-out bound (ours)", GREEN, "longdash", "triangle-up-open"),
    "process_tail_lower": Style("Lower bound (ours)", BLUE, "dot", "triangle-right-open"),
    "verdict_bound": Style("Verdict's bound", PURPLE, marker="square", width=2.5),
    "target": Style("Target", GREY, "dash", width=1.5),
    "numerical_error": Style("Numerical error", GREY, marker="line-ew-open", width=1.5),
    "stable": Style("Stable", BLUE),
    "unstable": Style("Not stable", VERMILION, marker="x-thin-open"),
    "near_tie": Style("Near-tie with the next", GOLD, marker="diamond-open"),
    "theorem7": Style("Theorem 7", GOLD, marker="triangle-up", width=3),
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
    "kernel_method": Style("Kernel method", PURPLE, marker="diamond"),
    "linear_method": Style("Linear method", GREY, marker="square-open"),
}

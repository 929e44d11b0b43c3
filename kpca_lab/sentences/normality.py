"""What the normality experiment found, in words. They describe one sample, and claim nothing beyond it."""

import math

from kpca_core.normality import NormalityExperiment

ARTEFACT_FROM = 0.8  # the correlation of the training projections with their weights


def normality_heading(experiment: NormalityExperiment) -> str:
    """The comparison that counts: kernel against raw projections, on held-out rows."""
    kernel, raw = (_share(experiment, "normal", along, "held_out") for along in ("random", "raw"))
    return (
        f"On these held-out rows, {kernel} of kernel projections fail a normality test, and {raw} of raw ones"
    )


def normality_sentence(experiment: NormalityExperiment) -> str:
    """The other shares that Shapiro–Wilk rejects."""
    kernel, raw = (_share(experiment, "normal", along, "training") for along in ("random", "raw"))
    return (
        f"On the training rows it is {kernel} and {raw}. Of truly normal draws, "
        f"{_share(experiment, 'normal', 'normal', 'held_out')} fail. {_components(experiment, 'normal')} "
        "This is one experiment: another bandwidth or split gives other shares."
    )


def artefact_sentence(experiment: NormalityExperiment) -> str:
    """A warning if the training projections are little but their weights, or else nothing."""
    if not experiment.weight_correlation >= ARTEFACT_FROM:
        return ""
    return (
        "K is close to diagonal, so the training projections mostly hand back their own normal weights "
        f"(correlation {experiment.weight_correlation:.2f})."
    )


def ellipticity_sentence(experiment: NormalityExperiment) -> str:
    """The shares of pairs whose elliptical symmetry is rejected."""
    held_out, training = (
        [_share(experiment, "elliptical", along, name) for along in ("random", "raw", "normal")]
        for name in ("held_out", "training")
    )
    return (
        f"On the held-out rows, {held_out[0]} of kernel pairs fail a test of elliptical symmetry, and "
        f"{held_out[1]} of raw ones. On the training rows it is {training[0]} and {training[1]}. "
        f"Of truly normal pairs, {held_out[2]} fail. {_components(experiment, 'elliptical')} "
        "Very heavy tails can fail this test even when they are elliptical."
    )


def unknown_sentence(experiment: NormalityExperiment) -> str:
    """How many projections and pairs could not be tested, if any."""
    table = experiment.table.drop("normal", level="along")
    total = int(table["projections"].sum())
    single, pairs = (total - int(table[f"{test}_tested"].sum()) for test in ("normal", "elliptical"))
    if not pairs:
        return ""
    alone = f"{single:,} of the {total:,} projections and " if single else ""
    return (
        f"Over both sets, {alone}{pairs:,} of the {total:,} pairs are unknown: "
        "constant, on a line, or lost to rounding. The shares are of the others."
    )


def _share(experiment: NormalityExperiment, test: str, along: str, name: str) -> str:
    share = experiment.table[f"{test}_rejected"][along, name]
    if math.isnan(share):
        return "an unknown share"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def _components(experiment: NormalityExperiment, test: str) -> str:
    counts = []
    for name in ("training", "held_out"):
        tested, share = (
            experiment.table[f"{test}_{end}"]["components", name] for end in ("tested", "rejected")
        )
        counts.append(f"{round(tested * share)} of {tested}" if tested else "an unknown number")
    what = "the leading kernel components" if test == "normal" else "the leading components' pairs"
    return f"Among {what}, {counts[0]} fail in training, and {counts[1]} held out."

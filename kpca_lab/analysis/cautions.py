"""Kernels and targets that make a verdict on components say little."""

from kpca_core._utils.messages import Note
from kpca_core.diagnostics.bandwidth import Regime
from kpca_lab.analysis.choices import Choices

_REGIMES = {
    "near identity": "The kernel is so narrow that K is near the identity: each row resembles only itself, "
    "and the components say nothing about new rows. Widen it (a smaller b).",
    "near constant": "The kernel is so wide that K is near constant: all rows look alike to it, so residuals "
    "are small for any data. Narrow it (a larger b).",
}


def kernel_cautions(choices: Choices, mean_share: float, regime: Regime | None) -> list[Note]:
    """Warnings about the kernel, and about the mean."""
    found = [Note(regime.replace(" ", "_"), _REGIMES[regime])] if regime and regime in _REGIMES else []
    if not choices.centered and mean_share >= choices.keep:
        words = (
            f"The mean alone keeps {mean_share:.0%}, which already meets the target of "
            f"{100 * choices.keep:.4g}%."
        )
        advice = "That says nothing about structure in the data. Centre it, or ask for a larger share."
        found.append(Note("mean_meets_target", f"{words} {advice}"))
    return found

"""Whether a correlation on held-out rows could be chance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.canonical.pairs import unit_columns
from kpca_core.common import Progress, Vector, blocks, checked_progress, checks, numbered_groups, one_of_each

_SHUFFLE_STREAM = 0x9E2B  # keeps the shuffles apart from every other use of the seed


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """A `correlation`, and the `null` ones that shuffled pairings gave."""

    correlation: float
    null: Vector

    @property
    def p_value(self) -> float:
        """The share of all these pairings, the true one included, that correlate at least as well."""
        return float(1 + np.sum(self.null >= self.correlation - 1e-12)) / (1 + len(self.null))


def permutation_test(
    u: ArrayLike,
    v: ArrayLike,
    *,
    permutations: int = 999,
    groups: ArrayLike | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> PermutationTest:
    """Test the variates `u` and `v` for a positive correlation, by shuffling v `permutations` times.

    If the fit never saw these rows, and they are independent and identically distributed, then under
    independence P(`p_value` ≤ α) ≤ α exactly, however the fit was tuned. On the training rows it means
    nothing. `seed` fixes the shuffles. With the rows' `groups`, one seeded row
    stands for each, and it is the groups that must be independent.
    """
    first, second = checks.points("u", u), checks.points("v", v)
    if first.shape != second.shape or first.shape[1] != 1:
        raise ValueError(
            f"u and v must be vectors of one length, got shapes {first.shape} and {second.shape}"
        )
    permutations = checks.whole("permutations", permutations, most=1_000_000)
    rng = np.random.default_rng([_SHUFFLE_STREAM, checks.whole("seed", seed, least=0)])
    report = checked_progress(progress)
    if (units := numbered_groups("groups", groups, len(first))) is not None:
        first, second = (variate[one_of_each(units, seed)] for variate in (first, second))
    fixed, moved = unit_columns(first)[:, 0], unit_columns(second)[:, 0]
    null = np.empty(permutations)
    for block in blocks(permutations, len(moved)):
        report("Shuffling", block.start / permutations)
        null[block] = rng.permuted(np.tile(moved, (block.stop - block.start, 1)), axis=1) @ fixed
    return PermutationTest(float(np.clip(fixed @ moved, -1, 1)), np.clip(null, -1, 1))

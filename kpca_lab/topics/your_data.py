"""How many components can I trust? Its figures are in `kpca_lab.figures.analysis`."""

FORMULAS = r"""
The rows are split at random, with groups and copies kept whole. If neighbouring rows are alike, whole runs
of them are held out.
The scaling, the bandwidth and the components come from the **training** rows
alone, and the **held-out** rows judge them.

**The estimated tail** is midway between the training residual and the cross-validated one, since fitting
gains on its own rows about what it loses on new ones. Its band runs from the one to the other, widened
by two standard errors. It is unknown once fewer than 20 rows carry the residual, or the two are 20 times
apart.

A row's **residual** is its squared distance, in feature space, from the first $k$ axes. To keep a share $s$
is to have an expected residual of at most $(1 - s)$ times the training rows' mean squared length.

**The verdict** is the least $k$ at which an upper bound on the expected residual meets that target. With
the held-out residuals $z_i$ scaled to $[0, 1]$, the bound is the $u$ that solves

$$
\sum_{j=0}^{7} w_j \prod_{i=1}^n \frac{1 - 2^{-j} z_i}{1 - 2^{-j} u} = \frac{1}{\delta},
$$

for fixed weights $w_j$ that sum to 1. It is wrong with probability at most $\delta$, provided that the rows,
or the groups whose means then take their place, are independent
and that nothing was tuned on the held-out ones. This bound is ours, not the paper's, and
has not been peer reviewed.

**Stability** is the largest angle between the span of the first $k$ axes and the same span in a bootstrap
resample. **The learning curve** refits on parts of the training rows. Both are estimates, not guarantees.
"""

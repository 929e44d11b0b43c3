"""What the eigenfunctions and the angles show."""

import math

import pandas as pd

from kpca_lab.findings import number


def eigenfunction_sentence(table: pd.DataFrame, k: int, m: int) -> str:
    """Where φₖ lives and how much of it the sample sees. `table` is the study's joined to its alignment's."""
    row = table.loc[k].astype(float).to_dict()
    if row["process_eigenvalue"] == 0:
        return f"**There is no eigenfunction {k}**: the feature space has fewer dimensions."
    if math.isnan(row["sample_mass"]):
        return f"**Rounding hides eigenfunction {k}.** Choose a lower one."
    seen = f"its mean square on the sample is {number(row['sample_mass'])}, against 1 under the density"
    beyond = row.get("beyond_sample", math.nan)
    if math.isnan(beyond):
        text = f"**Eigenfunction {k}: {seen}.**"
    else:
        share = "Under 1%" if beyond < 0.01 else "Over 99%" if beyond > 0.99 else f"{beyond:.0%}"
        text = f"**{share} of eigenfunction {k} lies beyond the outermost of the {m:,} points**; {seen}."
    ratio = row["gram_eigenvalue"] / row["process_eigenvalue"]
    if math.isnan(ratio):
        return f"{text} Rounding hides its estimate."
    return f"{text} Here μₖ is {number(ratio)} times λₖ."


def angle_sentence(table: pd.DataFrame) -> str:
    """Where the two subspaces first part."""
    angles = table["angle"].dropna()
    if angles.empty:
        return "No angle is known here: ties or rounding leave the subspaces undetermined."
    if (wide := angles[angles > 45]).empty:
        widest = f"{number(angles.max())}°, at k = {angles.idxmax()}"
        return f"The largest known angle between the subspaces is {widest}."
    return f"The angle between the subspaces is first seen past 45° at k = {wide.index[0]}."


def rough_axes_sentence(radians: float) -> str:
    """Own up to process eigenfunctions that quadrature may have turned by a visible angle; or ''."""
    if not radians > 0.1:
        return ""
    return (
        "**The process's curves are approximate here.** The kernel is narrow and has a kink, so each may be "
        f"mixed with its neighbours, by an estimated {min(math.degrees(radians), 90):.0f}° at most."
    )

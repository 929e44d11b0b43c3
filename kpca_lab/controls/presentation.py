"""How a link asks for the pages to be presented: the size of the type, and what shows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from kpca_lab.contents import PAGES

LARGE, CONTROLS, PLOT = "large", "controls", "plot"

# The names that `controls=` takes. A control that has a query parameter goes by that name.
SIDEBAR = (
    *("kernel", "density", "dimension", "degree", "aspect", "b", "variance", "m", "delta", "components"),
    *("held_out", "seed", "centered", "reset", "play"),
)
ABOVE_PLOTS = (
    *(
        "deep",
        "rounding",
        "intervals",
        "band",
        "typical",
        "linear",
        "paper_only",
        "eigenfunction",
        "summed",
        "draws",
    ),
    *(
        "guarantees",
        "k",
        "target",
        "to_limit",
        "samples",
        "pin",
        "log_log",
        "all_curves",
        "estimate",
        "publish",
    ),
)
YOUR_DATA = (
    "table",
    "upload",
    "keep",
    "standardize",
    "held_out_share",
    "group",
    "split",
    "matrix",
    "pairwise",
    "radius_squared",
    "decay_from",
    "decay_to",
    "use",
    "forecast",
    "backtest",
    "false_alarms",
    "hotelling",
    "mahalanobis",
    "row",
)
METHODS = (
    *("label", "class", "prior", "first", "second", "level", "response", "directions", "slices"),
    *("width", "reg", "cv", "keep_na", "merge_classes", "drawn", "projection", "rows"),
    *("along", "places", "bump_shape", "bumps", "bump_width", "penalty", "probe"),
    *("new_x", "new_y"),
)
# These stay in the sidebar. Any other goes under a plot that stands alone.
_FIXED = {
    "table",
    "upload",
    "group",
    "reset",
    "label",
    "class",
    "first",
    "second",
    "response",
    "along",
    "places",
}
NAMES = (*SIDEBAR, *ABOVE_PLOTS, *YOUR_DATA, *METHODS)


@dataclass(frozen=True)
class Presentation:
    large: bool = False
    controls: tuple[str, ...] | None = None  # None shows them all.
    plot: str = ""  # The name of one that is to stand alone.

    def shows(self, name: str) -> bool:
        return self.controls is None or name in self.controls

    @property
    def needs_sidebar(self) -> bool:
        if self.controls is None:
            return not self.plot
        return bool({*self.controls} & _FIXED if self.plot else {*self.controls} - {*ABOVE_PLOTS})

    @property
    def link(self) -> dict[str, str]:
        """The query parameters that ask for this. The defaults need none."""
        link = {LARGE: "true"} if self.large else {}
        if self.controls is not None:
            link[CONTROLS] = ",".join(self.controls) or "none"
        return link | ({PLOT: self.plot} if self.plot else {})


def _all_names() -> tuple[str, ...]:
    """NAMES, and any other that a kernel, a density or a page's record declares. These are slow to load."""
    from kpca_core.densities import DENSITY_PARAMETERS
    from kpca_core.kernels import KERNEL_PARAMETERS

    records = (page.topic for section in PAGES.values() for page in section)
    own = (control.name for record in records if record for control in record.controls)
    return tuple(dict.fromkeys([*NAMES, *KERNEL_PARAMETERS, *DENSITY_PARAMETERS, *own]))


def read_presentation(query: Mapping[str, str], before: Presentation) -> tuple[Presentation, dict[str, str]]:
    """`before`, changed as the query asks, and by parameter the reason for refusing a value."""
    now, refused = replace(before, plot=query.get(PLOT, "").strip().lower()), {}
    if not re.fullmatch(r"[a-z0-9_-]{0,40}", now.plot):
        now, refused[PLOT] = (
            replace(now, plot=""),
            "The link's plot is no plot's name, so the whole page shows.",
        )
    if LARGE in query:
        word = query[LARGE].strip().lower()
        now = replace(now, large=word in ("true", "1"))
        if word not in ("true", "1", "false", "0"):
            refused[LARGE] = "The link's large must be true or false, so the usual type is used."
    if CONTROLS in query:
        asked = set(query[CONTROLS].lower().replace(",", " ").split())
        names = NAMES if asked <= {*NAMES, "all", "none"} else _all_names()
        known = tuple(name for name in names if name in asked)
        now = replace(now, controls=known if known or asked == {"none"} else None)
        if asked not in ({"all"}, {"none"}) and (not known or len(known) < len(asked)):
            outcome = f"Only these show: {', '.join(known)}." if known else "They all show."
            refused[CONTROLS] = (
                f"The link's controls must be all, none, or a list from: {', '.join(names)}. {outcome}"
            )
    return now, refused

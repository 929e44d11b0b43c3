"""Kernel PCA Lab for tables, figures and reports. The mathematics is in `kpca_core`.

Each name is loaded on first use, so that the command line can set up the process before NumPy starts.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kpca_lab.analysis import Choices, analyze_table, explore_table
    from kpca_lab.methods import classify, predict, relate
    from kpca_lab.reading import ReadOptions, example_table, read_file, read_frame
    from kpca_lab.takeaway import plot, report_html
    from kpca_lab.uses import load_model, monitor

_HOMES = {
    **dict.fromkeys(["ReadOptions", "example_table", "read_file", "read_frame"], "reading"),
    **dict.fromkeys(["Choices", "analyze_table", "explore_table"], "analysis"),
    **dict.fromkeys(["classify", "predict", "relate"], "methods"),
    **dict.fromkeys(["load_model", "monitor"], "uses"),
    **dict.fromkeys(["plot", "report_html"], "takeaway"),
}
__all__ = sorted(_HOMES)  # noqa: PLE0605


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

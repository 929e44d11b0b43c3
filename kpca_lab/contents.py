"""The pages and the table methods, one line each. The menu, the command line and the lessons read this."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple


class Page(NamedTuple):
    """`name` is a file in pages/ that lays the page out, or else a module in topics/ that has a `TOPIC`.

    A table method also has a `command`, and the `summary` of that. Its `TOPIC` is a `Method`.
    """

    name: str
    title: str
    path: str
    command: str = ""
    summary: str = ""

    @property
    def topic(self) -> Any:
        """The record, if there is one. It is loaded only now, because that loads NumPy."""
        module = f"kpca_lab.topics.{self.name}"
        return getattr(find_spec(module) and import_module(module), "TOPIC", None)


FEATURE_SPACE = "Feature space"

_CLASSES = "separate a table's classes: KFDA beside LDA, on held-out rows"
_RELATION = "test whether two sets of columns are related: KCCA beside CCA, on held-out rows"
_RESPONSE = "find the directions that predict a response: KSIR beside SIR, on held-out rows"

# By section of the menu. The first is the home page.
PAGES = {
    "": (
        Page("spectrum", "Spectrum", ""),
        Page("residuals", "Residuals", "residuals"),
        Page("lessons", "Lessons", "lessons"),
        Page("your_data", "Your data", "your-data"),
        Page("monitor", "Alarms", "monitor"),
    ),
    "The paper": (
        Page("tail", "Why the tail is underestimated", "tail"),
        Page("shortfall", "By how much, at most", "shortfall"),
        Page("bias", "Bias or chance", "bias"),
        Page("capture", "What the subspace captures", "capture"),
        Page("sample_size", "How much data is enough", "sample-size"),
        Page("coverage", "Do the bounds hold", "coverage"),
    ),
    FEATURE_SPACE: (
        Page("space", "What this space is", "space"),
        Page("classes", "Separate classes (KFDA)", "classes", "kfda", _CLASSES),
        Page("relation", "Relate two sets of columns (KCCA)", "relation", "kcca", _RELATION),
        Page("response", "Predict a response (KSIR)", "response", "ksir", _RESPONSE),
        Page("normality", "Does it make data normal", "normality"),
    ),
}
METHOD_PAGES = tuple(page for section in PAGES.values() for page in section if page.command)

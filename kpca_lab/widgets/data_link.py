"""The link to an analysis of one of the server's tables. Nothing about an upload enters it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import streamlit as st

from kpca_lab.analysis import Choices
from kpca_lab.analysis.choices import MAX_COMPONENTS
from kpca_lab.analysis.controls import SHAPES
from kpca_lab.controls import Choice, Control, Number, Switch
from kpca_lab.controls.links import read_link, write_link
from kpca_lab.simulation.controls import CENTERED, COMPONENTS, DELTA, KERNEL, SEED
from kpca_lab.widgets.choices import restore_choices, shown_choices
from kpca_lab.widgets.private import private
from kpca_lab.widgets.results import First, Results
from kpca_lab.widgets.sources import FIRST_EXAMPLE, UPLOAD, Data, Sources
from kpca_lab.widgets.state import replace_query

_MEDIAN = 0.0


class _Bandwidth(Number):
    def format(self, value: float) -> str:
        return "median" if value == _MEDIAN else super().format(value)


_CHOICES: tuple[Control, ...] = (
    *(KERNEL, SHAPES["degree"], SHAPES["aspect"], CENTERED),
    *(replace(control, always_linked=False) for control in (DELTA, SEED)),
    replace(COMPONENTS, high=MAX_COMPONENTS, default=Choices.components, always_linked=False),
    _Bandwidth("b", "", "", 1e-12, 1e12, _MEDIAN, always_linked=False),
    Number("keep", "", "", 0.01, 0.9999, Choices.keep, always_linked=False),
    Number("held_out_share", "", "", 0.01, 0.95, Choices.held_out_share, always_linked=False),
    Switch("standardize", "", "", default=True),
    Switch("retuned", "", ""),
)
_NAMES = ("table", "view", *(control.name for control in _CHOICES))


@dataclass
class _Link:
    """The query as it was last written, and the state of the page at that time."""

    query: dict[str, str] | None = None
    state: object = None
    retuned: bool = False
    reasons: str = ""
    echo: str = ""


def open_link(views: Sequence[str]) -> None:
    """Set the table, the controls and the tab from the URL, unless the user has moved on from it."""
    link, query, sources = private(_Link), _query(), private(Sources)
    sources.suggest(FIRST_EXAMPLE)
    edited = link.query is not None and link.state != _state()
    if edited:
        link.reasons = link.echo = ""
    elif query and query != link.query and sources.chosen != UPLOAD:
        view = _view(views)
        values, refusals = read_link((*_CHOICES, view), query)
        st.session_state["view"] = dict(view.options)[values.pop("view")]
        values["b"] = values["b"] or None
        restore_choices(Choices(**values))
        link.retuned = values["retuned"]
        link.reasons = " ".join(refusal.reason for refusal in refusals)
        link.echo = ", ".join(refusal.echo for refusal in refusals)
        table = query.get("table", FIRST_EXAMPLE)
        if table == UPLOAD or table not in sources.names():
            table = FIRST_EXAMPLE
            link.reasons += " The link's table is not on this server, so the first example is used."
        sources.choose(table, picked=table != FIRST_EXAMPLE)
    notes = st.empty()
    if link.reasons:
        with notes.container(gap="xsmall"):
            st.warning(link.reasons.strip())
            if link.echo:
                st.text(f"The link said: {link.echo}")


def heed_retuning(data: Data) -> None:
    """A verdict that was only indicative for the link's sender must not be certified for its reader."""
    link = private(_Link)
    if link.retuned:
        private(Results).first.setdefault(data.table.sha256, First(None, "", Choices(), ()))
        link.retuned = False


def keep_link(choices: Choices, views: Sequence[str]) -> None:
    """Write whatever is not its default into the URL."""
    link, query, sources = private(_Link), _query(), private(Sources)
    wanted: dict[str, str] = {}
    if sources.chosen != UPLOAD and sources.chosen not in sources.held_out:
        if sources.chosen != FIRST_EXAMPLE:
            wanted["table"] = sources.chosen
        values: dict[str, Any] = asdict(choices) | {"b": choices.b or _MEDIAN}
        values["view"] = _slug(st.session_state.get("view") or views[0])
        wanted |= write_link((*_CHOICES, _view(views)), values)
    replace_query(query, wanted)
    link.query, link.state = wanted, _state(views[0])


def _query() -> dict[str, str]:
    return {name: st.query_params[name] for name in _NAMES if name in st.query_params}


def _state(first_view: str | None = None) -> object:
    return private(Sources).chosen, shown_choices(), st.session_state.get("view") or first_view


def _slug(view: str) -> str:
    return view.lower().replace(" ", "-")


def _view(views: Sequence[str]) -> Choice:
    return Choice("view", "", "", tuple((_slug(view), view) for view in views))

"""The presentation that a link asks for: the style sheet, what shows, and where the controls go."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import Path

import streamlit as st

from kpca_lab.controls import excerpt
from kpca_lab.controls.presentation import CONTROLS, LARGE, PLOT, Presentation, read_presentation
from kpca_lab.figures import STYLE_SHEET

_SIDEBAR_WIDTH = 260
_PLOTS = (
    '[data-testid="stMainBlockContainer"] > div > '
    '[data-testid="stLayoutWrapper"]:has(> div > [data-testid="stColumn"] .stPlotlyChart)'
)

# The pickers of a table. They are hidden by style, so that the choice stands.
_PICKERS = {
    "table": '[class*="st-key-table_"]',
    "upload": '.st-key-upload, .st-key-upload_new, [data-testid="stExpander"]:has(.st-key-upload_held_out)',
}


@cache
def asset(name: str) -> str:
    """A style sheet or a script."""
    return (Path(__file__).with_name("assets") / name).read_text(encoding="utf-8")


def _stacked(width: int) -> str:
    """Up to this width, plots go one under another, and the sentence follows the first of them."""
    return f"""@media (max-width: {width}px) {{
      {_PLOTS}, {_PLOTS} > div {{ display: contents; }}
      {_PLOTS} > div > div {{ flex: none; width: 100%; }}
      {_PLOTS} > div > div + div, {_PLOTS} + * ~ *,
      {_PLOTS} + * ~ * > div > [data-testid="stColumn"] {{ order: 1; }}
    }}"""


def _alone(name: str, controls: int) -> str:
    """Hide all but one plot, its controls and any warnings, if the page has that plot. It takes the rest."""
    shown, rows = f".st-key-{name}_plot, .st-key-nearby", -(-controls // 3)
    kept = f'{shown}, .stAlert, .stHtml [role="alert"]'
    parts = ".stElementContainer, .stColumn, [data-testid=stLayoutWrapper]"
    return f""".stApp:has(.st-key-{name}_plot) {{
      [data-testid="stHeader"], [role="tablist"],
      .stMain :is({parts}):not({kept}, :has({kept}), :is({shown}) *) {{ display: none !important; }}
      .stColumn {{ flex: 1 1 100%; }}
      [data-testid="stMainBlockContainer"] {{ padding-block: 0.5rem; max-width: none; }}
      .stMain :has(> .st-key-nearby) {{ order: 2; }}
      .st-key-{name}_plot {{ flex: none; height: max(16rem, 100vh - 1rem); }}
      &:has(.st-key-nearby) .st-key-{name}_plot {{ height: max(16rem, 100vh - {1 + 5.5 * rows}rem); }}
    }}"""


@lru_cache(maxsize=64)
def style_sheet(chosen: Presentation) -> str:
    rules = [STYLE_SHEET, asset("frame.css"), asset("large.css") if chosen.large else ""]
    least = 920 if chosen.large else 720  # The room that two plots need side by side.
    rules.append(_stacked(least + _SIDEBAR_WIDTH * chosen.needs_sidebar))
    if chosen.plot:
        rules.append(_alone(chosen.plot, len(chosen.controls or ())))
    if hidden := [selector for name, selector in _PICKERS.items() if not chosen.shows(name)]:
        rules.append(f'[data-testid="stSidebar"] :is({", ".join(hidden)}) {{ display: none; }}')
    if not chosen.needs_sidebar:  # On a phone the sidebar also holds the menu.
        rules.append(
            '@media (min-width: 769px) { [data-testid="stSidebar"], '
            '[data-testid="stExpandSidebarButton"] { display: none; } }'
        )
    return f"<style>{''.join(rules)}</style>"


_USUAL = Presentation()


def presentation() -> Presentation:
    chosen: Presentation = st.session_state.get("presentation", _USUAL)
    return chosen


def is_shown(name: str) -> bool:
    """Whether the link lets this control show. A hidden control keeps its value."""
    return presentation().shows(name)


def use_presentation() -> None:
    """Read the link's presentation, apply it, and point out what is wrong in it."""
    query = {name: st.query_params[name] for name in (LARGE, CONTROLS, PLOT) if name in st.query_params}
    chosen, refused = read_presentation(query, presentation())
    st.session_state["presentation"], st.session_state["plots"] = chosen, {}
    # The menu empties the query. A refused value stays in it, and so its note stays until the page changes.
    if missing := {name: value for name, value in chosen.link.items() if name not in query}:
        st.query_params.update(missing)

    st.html(style_sheet(chosen))
    st.session_state["plot_note"] = st.empty() if chosen.plot else None
    if refused:
        with st.container(gap="xsmall", key="presentation_note"):
            st.warning(" ".join(refused.values()))
            st.text("The link said: " + ", ".join(f"{name}={excerpt(query[name])}" for name in refused))


def check_plot() -> None:
    """After the page has run, say so if it has no plot of the name that the link asks for."""
    if (wanted := presentation().plot) and wanted not in (drawn := st.session_state["plots"]):
        names = ", ".join(f"`{name}`" for name in drawn) or "none"
        words = f"The link's plot is not here, so the whole page shows. Its plots are: {names}."
        st.session_state["plot_note"].warning(f"{words} For one in another tab, open that tab first.")


_MAIN = ("b", "variance", "m", "delta", "width", "reg", "prior", "bumps", "bump_width", "penalty", "probe")


def is_narrow() -> bool:
    """Whether the browser has said that its sidebar would cover the page."""
    return bool(st.session_state.get("toolbar", {}).get("narrow"))


def keep_nearby(names: Iterable[str] | None = None) -> None:
    """Say which controls this run is to put off. By default, the main ones if the screen is narrow."""
    usual, chosen = _MAIN if is_narrow() else (), presentation()
    names = chosen.controls or () if chosen.plot else usual if names is None else names
    st.session_state["nearby"] = dict.fromkeys(names)


def put_off(name: str, draw: Callable[[], object]) -> bool:
    """Whether the control waits. If so, `draw` is called once its place is known."""
    if waits := name in (waiting := st.session_state.get("nearby", {})):
        waiting[name] = draw
    return waits


def draw_nearby(*, is_last: bool = False) -> None:
    """Draw here, side by side, whatever still waits. Under a plot that stands alone, that `is_last`."""
    if presentation().plot and not is_last:
        return
    if waiting := [draw for draw in st.session_state.pop("nearby", {}).values() if draw]:
        with st.container(key="nearby", horizontal=True, vertical_alignment="bottom"):
            for draw in waiting:
                with st.container():
                    draw()

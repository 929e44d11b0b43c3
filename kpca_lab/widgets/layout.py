"""The style sheet that fits the pages to the screen and to the link's presentation."""

from functools import cache, lru_cache
from pathlib import Path

from kpca_lab.controls.presentation import Presentation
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
    """A style sheet or a script of this folder."""
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _stacked(width: int) -> str:
    """Up to this width, plots go one under another, and the sentence follows the first of them."""
    return f"""@media (max-width: {width}px) {{
      {_PLOTS}, {_PLOTS} > div {{ display: contents; }}
      {_PLOTS} > div > div {{ flex: none; width: 100%; }}
      {_PLOTS} > div > div + div, {_PLOTS} + * ~ *,
      {_PLOTS} + * ~ * > div > [data-testid="stColumn"] {{ order: 1; }}
    }}"""


def _alone(name: str) -> str:
    """Hide all but one plot, its controls and any warnings, if the page has that plot. It takes the rest."""
    shown = f".st-key-{name}_plot, .st-key-nearby"
    kept = f'{shown}, .stAlert, .stHtml [role="alert"]'
    parts = ".stElementContainer, .stColumn, [data-testid=stLayoutWrapper]"
    return f""".stApp:has(.st-key-{name}_plot) {{
      [data-testid="stHeader"], .stMain :is({parts}):not({kept}, :has({kept}), :is({shown}) *)
        {{ display: none !important; }}
      .stColumn {{ flex: 1 1 100%; }}
      [data-testid="stMainBlockContainer"] {{ padding-block: 0.5rem; max-width: none; }}
      .stMain :has(> .st-key-nearby) {{ order: 2; }}
      .st-key-{name}_plot {{ flex: none; height: max(16rem, 100vh - 1rem); }}
      &:has(.st-key-nearby) .st-key-{name}_plot {{ height: max(16rem, 100vh - 6.5rem); }}
    }}"""


@lru_cache(maxsize=64)
def style_sheet(chosen: Presentation) -> str:
    rules = [STYLE_SHEET, asset("frame.css"), asset("large.css") if chosen.large else ""]
    least = 920 if chosen.large else 720  # The room that two plots need side by side.
    rules.append(_stacked(least + _SIDEBAR_WIDTH * chosen.needs_sidebar))
    if chosen.plot:
        rules.append(_alone(chosen.plot))
    if hidden := [selector for name, selector in _PICKERS.items() if not chosen.shows(name)]:
        rules.append(f'[data-testid="stSidebar"] :is({", ".join(hidden)}) {{ display: none; }}')
    if not chosen.needs_sidebar:  # On a phone the sidebar also holds the menu.
        rules.append(
            '@media (min-width: 769px) { [data-testid="stSidebar"], '
            '[data-testid="stExpandSidebarButton"] { display: none; } }'
        )
    return f"<style>{''.join(rules)}</style>"

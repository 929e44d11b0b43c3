"""“Copy link” and the glossary. Both work in the browser alone, so neither reruns or disturbs the page.

Being on every page, the component also carries page.js and gestures.js.
"""

from streamlit.components.v2 import component

from kpca_lab.figures.gestures import GESTURES
from kpca_lab.text.glossary import GLOSSARY
from kpca_lab.widgets.layout import asset
from kpca_lab.widgets.nearby import is_narrow

_TERMS = "".join(f"<dt>{term}</dt><dd>{meaning}</dd>" for term, meaning in GLOSSARY.items())

_toolbar = component(
    "kpca_lab_toolbar",
    html=f"""<div class="bar">
      <button type="button" id="copy">Copy link</button>
      <button type="button" id="define" aria-haspopup="dialog">Glossary</button>
    </div>
    <div id="receipt" popover>
      <p role="status"><b id="outcome"></b> <span id="caveat"></span></p>
      <input readonly aria-label="The link to this view">
    </div>
    <dialog aria-labelledby="heading">
      <form method="dialog"><h2 id="heading">Glossary</h2><button>Close</button></form>
      <dl tabindex="0" autofocus>{_TERMS}</dl>
    </dialog>""",
    css=asset("toolbar.css"),
    js=GESTURES + asset("page.js") + asset("toolbar.js"),
)


def toolbar(caveat: str = "") -> None:
    """Draw the two buttons in the header. `caveat` says what this page's link leaves out."""
    data = {"caveat": caveat, "narrow": is_narrow()}
    _toolbar(key="toolbar", data=data, on_reconnected_change=lambda: None, on_narrow_change=lambda: None)

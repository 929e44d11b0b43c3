"""“Copy link” and the glossary. Both work in the browser alone, so neither reruns or disturbs the page.

Being on every page, the component also wakes a new server after a lost connection: see toolbar.js.
"""

from pathlib import Path

from streamlit.components.v2 import component

from kpca_lab.text.glossary import GLOSSARY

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
    css=Path(__file__).with_name("toolbar.css").read_text(encoding="utf-8"),
    js=Path(__file__).with_name("toolbar.js").read_text(encoding="utf-8"),
)


def toolbar(caveat: str = "") -> None:
    """Draw the two buttons in the header. `caveat` says what this page's link leaves out."""
    _toolbar(key="toolbar", data={"caveat": caveat}, on_reconnected_change=lambda: None)

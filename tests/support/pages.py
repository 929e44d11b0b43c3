"""A page without a browser."""

import re
from html import unescape

from streamlit.testing.v1 import AppTest

from kpca_lab.contents import PAGES
from support.machine import ROOT


def visit(page, **query):
    """The page of that name, after one run from a link."""
    if (file := ROOT / "pages" / f"{page}.py").exists():
        app = AppTest.from_file(file, default_timeout=60)
    else:
        entry = next(entry for section in PAGES.values() for entry in section if entry.name == page)
        app = AppTest.from_string(
            f"from kpca_lab.navigation import Page, show\nshow({entry!r})", default_timeout=60
        )
    app.query_params.update(query)
    return app.run()


def text(app, role=""):
    """What the page says in HTML, or only in its boxes of one role."""
    assert not app.exception
    bodies = [element.proto.body for element in app.get("html")]
    return " ".join(
        unescape(re.sub("<[^>]*>", "", body)) for body in bodies if f'role="{role}"' in body or not role
    )


def press(app, *keys):
    """Press each of these buttons that the page offers, in turn."""
    for key in keys:
        if key in [button.key for button in app.button]:
            app.button(key=key).click().run()
    return app
